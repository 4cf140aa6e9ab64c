/* The switches that ../mutants.py puts into a solution. ../../mutants.py has the protocol, and the
 * changes that each switch makes. `at` is the number of its first mutant.
 */
#include <initializer_list>
#include <type_traits>

extern long refute_mutant, refute_steps_left;
extern unsigned char refute_differs[];
[[noreturn]] void refute_give_up();

inline void refute_step() { if (--refute_steps_left < 0) refute_give_up(); }

inline bool refute_switch(long at, bool differs = true) {
    if (differs && !refute_differs[at]) refute_differs[at] = 1;
    return differs && refute_mutant == at;
}

inline bool refute_condition(long at, bool value) {
    refute_step();
    return value != refute_switch(at + !value);
}

#define REFUTE_COMPARISON(name, is) \
    template <class A, class B> bool refute_##name(long at, A &&one, B &&other) { \
        bool value = one is other; \
        return value != refute_switch(at, value == bool(other is one)); \
    }
REFUTE_COMPARISON(lt, <) REFUTE_COMPARISON(le, <=) REFUTE_COMPARISON(gt, >) REFUTE_COMPARISON(ge, >=)

template <class T> T refute_either(long at, bool is_second, const T &first, const T &second) {
    return is_second != refute_switch(at + !is_second) ? second : first;
}
template <class T> T refute_min(long at, const T &first, const T &second) {
    return refute_either(at, second < first, first, second);
}
template <class T> T refute_max(long at, const T &first, const T &second) {
    return refute_either(at, first < second, first, second);
}

template <class T> constexpr bool refute_is_real = std::is_floating_point_v<T>;
template <class T> constexpr bool refute_is_whole =
    (std::is_integral_v<T> && !std::is_same_v<T, bool>) || std::is_same_v<T, __int128>;

template <class T> T refute_number(long at, T value) {
    if constexpr (refute_is_whole<T> || refute_is_real<T>) {
        if (refute_switch(at)) return value + 1;
        if (refute_switch(at + 1)) return value - 1;
        if constexpr (refute_is_whole<T>) {
            int bits = 65 - __builtin_clzl(long(value < 0 ? -value : value) | 1);
            if (bits > refute_differs[at]) refute_differs[at] = bits;
            if (value == short(value)) return value; /* no type loses any of it */
            T half = sizeof(T) > 8 ? T(long(value)) : sizeof(T) > 4 ? T(int(value)) : value;
            if (refute_switch(at + 2, half != value)) return half;
        }
        if (refute_switch(at + 3, T(double(value)) != value)) return T(double(value));
        if (refute_switch(at + 4, T(float(value)) != value)) return T(float(value));
    }
    return value;
}

template <class T> void refute_sum(long at, T &&total) {
    using Plain = std::decay_t<T>;
    if constexpr (refute_is_whole<Plain> || refute_is_real<Plain>) total = refute_number(at, total);
}

template <class T> T refute_constant(long at, T value) {
    if constexpr (refute_is_whole<T> || refute_is_real<T>) {
        bool is_tolerance = value > 0 && value < 1e-3;
        if (refute_switch(at, is_tolerance)) return 0;
        if (refute_switch(at + 1, is_tolerance)) return value * 1000;
        if (refute_switch(at + 2, value >= 1e5)) return value / 1000;
    }
    return value;
}

inline bool refute_loop_ends(long at, long done) {
    refute_step();
    for (long rounds : {REFUTE_LOOP_ROUNDS}) {
        if (done <= rounds) return refute_switch(at, done == rounds);
        at++;
    }
    return false;
}

/* Shorter arrays are tables, whose size does not follow from the bounds of the input. */
template <class T> T refute_index(long at, long length, T index) {
    if constexpr (refute_is_whole<T>)
        if (refute_switch(at, length >= 50 && long(index) >= length - length / 10)) refute_give_up();
    return index;
}
