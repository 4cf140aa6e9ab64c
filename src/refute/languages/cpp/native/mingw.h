/* What MinGW and Visual C++ offer and Linux does not. porting.py puts it in front of a source that
 * does not build as it is. */
#ifdef __cplusplus
#include <bits/stdc++.h> /* older libraries include more from each header than newer ones */
#endif
#include <ctype.h>
#include <inttypes.h>
#include <malloc.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#undef linux
#undef unix
#define __int8 char
#define __int16 short
#define __int32 int
#define __int64 long long
#define _int64 long long
#define __cdecl
#define __fastcall
#define __stdcall
#define __declspec(what)
#define __forceinline inline
#define _I64_MAX 9223372036854775807LL
#define _I64_MIN (-_I64_MAX - 1)
#define _UI64_MAX 18446744073709551615ULL

/* On Windows the 64-bit type is long long. On Linux it is long, which overloads tell apart. */
typedef long long mingw_int64_t;
typedef unsigned long long mingw_uint64_t;
#define int64_t mingw_int64_t
#define int_fast64_t mingw_int64_t
#define int_least64_t mingw_int64_t
#define intmax_t mingw_int64_t
#define uint64_t mingw_uint64_t
#define uint_fast64_t mingw_uint64_t
#define uint_least64_t mingw_uint64_t
#define uintmax_t mingw_uint64_t

#define _getchar_nolock getchar_unlocked
#define _putchar_nolock putchar_unlocked
#define _getc_nolock getc_unlocked
#define _putc_nolock putc_unlocked
#define _fgetc_nolock fgetc_unlocked
#define _fputc_nolock fputc_unlocked
#define _fread_nolock fread_unlocked
#define _fwrite_nolock fwrite_unlocked
#define _fflush_nolock fflush_unlocked
#define _fileno fileno
#define _snprintf snprintf
#define __mingw_printf printf
#define __mingw_scanf scanf
#define printf_s printf
#define scanf_s scanf /* right unless a size follows a string that is not the last argument */
#define _alloca __builtin_alloca
#define _abs64 llabs
#define _atoi64 atoll
#define _strtoi64 strtoll
#define _strtoui64 strtoull
#define _strdup strdup
#define _hypot hypot
#define _isnan __builtin_isnan
#define _finite __builtin_isfinite
#define _stricmp strcasecmp
#define _strnicmp strncasecmp
#define stricmp strcasecmp
#define strcmpi strcasecmp
#define strnicmp strncasecmp
#define __popcnt __builtin_popcount
#define __popcnt64 __builtin_popcountll
#define __max(a, b) ((a) > (b) ? (a) : (b))
#define __min(a, b) ((a) < (b) ? (a) : (b))
#define _countof(array) (sizeof(array) / sizeof *(array))
#define _setmode(file, mode) 0
#define _getch() 0
#define _itoa itoa
#define _strrev strrev
#define _strlwr strlwr
#define _strupr strupr

static inline char *strrev(char *text) {
    for (size_t left = 0, right = strlen(text); left + 1 < right; left++, right--) {
        char kept = text[left];
        text[left] = text[right - 1];
        text[right - 1] = kept;
    }
    return text;
}

static inline char *strlwr(char *text) {
    for (char *at = text; *at; at++) *at = tolower(*at);
    return text;
}

static inline char *strupr(char *text) {
    for (char *at = text; *at; at++) *at = toupper(*at);
    return text;
}

static inline char *_ui64toa(unsigned long long value, char *text, int base) {
    char *at = text;
    do *at++ = "0123456789abcdefghijklmnopqrstuvwxyz"[value % base];
    while (value /= base);
    *at = '\0';
    return strrev(text);
}

static inline char *_i64toa(long long value, char *text, int base) {
    if (value >= 0 || base != 10) return _ui64toa(value, text, base);
    *text = '-';
    return _ui64toa(0ULL - value, text + 1, base) - 1;
}

static inline char *itoa(int value, char *text, int base) {
    return base == 10 ? _i64toa(value, text, base) : _ui64toa((unsigned)value, text, base);
}

#define ltoa itoa
#define lltoa _i64toa

#ifndef __cplusplus
char *gets(char *); /* glibc has it, but no longer declares it */
#else
extern "C" char *gets(char *);

template <size_t size> char *gets_s(char (&text)[size]) { return gets(text); }
inline char *gets_s(char *text, size_t) { return gets(text); }
template <size_t size, class... Values>
int sprintf_s(char (&text)[size], const char *format, Values... values) {
    return snprintf(text, size, format, values...);
}
template <class... Values> int sprintf_s(char *text, size_t size, const char *format, Values... values) {
    return snprintf(text, size, format, values...);
}

/* size_t and ptrdiff_t are built on long here, on long long or int there. So a call such as
 * max(end - begin, 0LL) has arguments of one type there, and of two here. */
#define MINGW_MIXED(Result, Left, Right)                                                \
    constexpr Result min(Left a, Right b) { return (Result)b < (Result)a ? b : a; }     \
    constexpr Result max(Left a, Right b) { return (Result)a < (Result)b ? b : a; }     \
    constexpr Result min(Right a, Left b) { return min(b, a); }                         \
    constexpr Result max(Right a, Left b) { return max(b, a); }
namespace std {
using ::mingw_int64_t;
using ::mingw_uint64_t;
MINGW_MIXED(long long, long, long long)
MINGW_MIXED(unsigned long long, unsigned long, unsigned long long)
MINGW_MIXED(long, long, int)
MINGW_MIXED(unsigned long, unsigned long, unsigned)
template <class = void> long long min(initializer_list<long long> all) { return *min_element(all.begin(), all.end()); }
template <class = void> long long max(initializer_list<long long> all) { return *max_element(all.begin(), all.end()); }
} // namespace std
#undef MINGW_MIXED
#endif
