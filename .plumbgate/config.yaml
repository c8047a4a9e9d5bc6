# plumbgate's own packages, and which may import which. `make lint` enforces it.
version: 1
governance:
  file: docs/plumbgate.calm.json
mapping:
  - {path: engine/fact, node: fact}
  - {path: engine/calm, node: calm}
  - {path: engine/policy, node: policy}
  - {path: engine/rules, node: rules}
  - {path: engine/decide, node: decide}
  - {path: engine/claims, node: claims}
  - {path: engine/tree, node: tree}
  - {path: engine/infra, node: infra}
  - {path: engine/sql, node: sql}
  - {path: engine/spell, node: spell}
  - {path: engine/address, node: address}
  - {path: engine/mask, node: mask}
  - {path: engine/summary, node: summary}
  - {path: engine/lang, node: lang}
  - {path: engine/manifest, node: manifest}
  - {path: engine/catalog, node: catalog}
  - {path: engine/codec, node: codec}
  - {path: engine/parallel, node: parallel}
  - {path: engine/index, node: index}
  - {path: engine/inventory, node: inventory}
  - {path: engine/link, node: link}
  - {path: engine/reach, node: reach}
  - {path: engine/flow, node: flow}
  - {path: engine/deploy, node: deploy}
  - {path: engine/calls, node: calls}
  - {path: engine/guess, node: guess}
  - {path: engine/taint, node: taint}
  - {path: engine/logs, node: logs}
  - {path: engine/guards, node: guards}
  - {path: engine/constraints, node: constraints}
  - {path: engine/data, node: data}
  - {path: engine/imports, node: imports}
  - {path: engine/observe, node: observe}
  - {path: engine/adopt, node: adopt}
  - {path: ledger/chain, node: chain}
  - {path: ledger/canon, node: chain}
  - {path: ledger/attest, node: chain}
  - {path: ledger/store, node: store}
  - {path: ledger/kms, node: store}
  - {path: ledger/localpg, node: store}
  - {path: migrations, node: store}
  - {path: checks/render, node: render}
  - {path: checks/publish, node: publish}
  - {path: explain, node: explain}
  - {path: app/program, node: program}
  - {path: app/git, node: git}
  - {path: app/judge, node: judge}
  - {path: app/replay, node: replay}
  - {path: app/mcp, node: agent-surfaces}
  - {path: app/hook, node: agent-surfaces}
  - {path: app/outbox, node: agent-surfaces}
  - {path: app/cli, node: cli}
  - {path: cmd/plumbgate, node: cli}
  - {path: app/server/forge, node: forge}
  - {path: app/server/forge/github, node: github}
  - {path: app/server/forge/gitlab, node: gitlab}
  - {path: "app/server/*.go", node: server}
  - {path: app/server/command, node: server}
  - {path: app/server, node: features}
  - {path: app/server/console, node: console}
  - {path: app/server/report, node: console}
  - {path: app/server/auth, node: console}
  - {path: app/server/metrics, node: operations}
  - {path: app/server/settings, node: operations}
  - {path: app/server/web, node: operations}
  - {path: cmd/plumbgate-server, node: server}
# What only tests, the demo and measurements use.
ignore:
  - app/dev
  - cmd/plumbgate-demo
  - cmd/plumbgate-bench
  - cmd/plumbgate-score
  - "app/*/*test"
  - engine/link/linktest
  - explain/explaintest
  - ledger/kms/kmstest
  - ledger/pgtest
rules:
  # Every address that plumbgate calls is the operator's setting.
  AR-NET-001: warning
