# A model wrote this package for the manual. Its faults are there on purpose.
name: Parking Fees
limits:
  time_limit: 1
