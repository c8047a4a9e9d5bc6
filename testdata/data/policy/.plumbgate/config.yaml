version: 1
governance: {file: clinic.calm.json}
mapping:
  - {path: app, node: app}
hosts:
  lab: [lab.example.org]
  sms: [sms.example.org]
# app may only read what is named visits, and only write what is named bills.
resources:
  visits: ["topic:visits", "queue:visits", "table:visits", "bucket:visits"]
  bills: ["topic:bills", "queue:bills", "table:bills", "bucket:bills"]
# These cases are about the names of assets, and not about the hosts that hold them.
rules: {AR-NET-001: off}
