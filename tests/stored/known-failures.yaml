# Our cluster's quirks.
- behaviour: api/watch-list
  versions: [1.30, 1.31.0..1.31.4]
  symptom: expected present, but observed absent
  reason: Our distribution turns this gate off.
  link: https://example.com/tickets/42
  measured: 1.31.4
- behavior: e2e/shop
  version: 1.34..
  reason: The shop has no settings yet.
---
- behaviour: regressions/merge-patch-null
  versions: ..1.20, 1.22
  symptom: "#42"
  reason: >
    Two lines
    of text.
