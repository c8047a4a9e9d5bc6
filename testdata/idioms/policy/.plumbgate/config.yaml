version: 1
governance: {file: clinic.calm.json}
mapping:
  - {path: app, node: app}
  - {path: reminder, node: reminder}
  - {path: pay, node: pay}
  - {path: people, node: people}
  - {path: care, node: care}
  - {path: rota, node: rota}
  - {path: stock, node: stock}
  - {path: prices, node: prices}
  - {path: infra, node: infra}
hosts:
  lab: ["lab.example.org"]
  sms: ["sms.example.org"]
  aws: ["*.amazonaws.com"]
  gcp: ["*.googleapis.com"]
  azure: ["*.windows.net"]
# app and reminder may only read visits, only write bills, and do nothing with payroll.
resources:
  visits: ["topic:visits", "topic:visits.*", "queue:visits", "table:visits", "table:visit", "bucket:visits"]
  bills: ["topic:bills", "topic:bills.*", "queue:bills", "queue:bills.fifo", "table:bills", "table:bill", "bucket:bills", "bucket:bills-*"]
  payroll: ["topic:payroll", "queue:payroll", "table:payroll", "table:pay_slips", "table:hr.*", "bucket:payroll"]
type_imports: allow
