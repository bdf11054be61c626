problem_format_version: 2025-09
name: The largest climb
type: scoring
limits:
  time_limit: 1
  memory: 256
