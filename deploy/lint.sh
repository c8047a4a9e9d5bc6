#!/usr/bin/env bash
# Checks the deployment files with their own tools. It needs no cluster or Docker engine.
set -euo pipefail
cd "$(dirname "$0")/.."

compose=(docker compose)
if command -v docker-compose > /dev/null; then
  compose=(docker-compose)
fi
for tool in helm actionlint shellcheck "${compose[0]}"; do
  command -v "$tool" > /dev/null || { echo "deploy/lint.sh: $tool is not installed" >&2; exit 2; }
done

chart=deploy/helm/plumbgate
least=(--set image=plumbgate:test --set publicURL=https://plumbgate.example.com)
most=("${least[@]}"
  --set "ingress.enabled=true,ingress.className=nginx,ingress.tlsSecret=tls"
  --set "github.url=https://github.example.com,github.accounts={acme,bank}"
  --set "gitlab.url=https://gitlab.example.com,gitlab.groups={acme,bank}"
  --set "env[0].name=AWS_REGION,env[0].value=eu-west-1")
helm lint --quiet --strict "$chart" "${least[@]}"
helm lint --quiet --strict "$chart" "${most[@]}"
helm lint --quiet --strict "$chart" "${least[@]}" --set "github.enabled=false,gitlab.groups={acme}"
helm lint --quiet --strict "$chart" "${least[@]}" --set "github.enabled=false,gitlab.groups={acme},signingKMSKey=alias/plumbgate"
helm template plumbgate "$chart" "${most[@]}" > /dev/null

PLUMBGATE_DB_OWNER_PASSWORD=a PLUMBGATE_DB_PASSWORD=b PLUMBGATE_PUBLIC_URL=https://plumbgate.example.com \
  "${compose[@]}" --file deploy/compose.yaml config --quiet

# actionlint reads an action only through a workflow that uses it, as ci.yml does.
actionlint .github/workflows/*.yml deploy/action/example.yml
shellcheck deploy/*.sh deploy/action/*.sh
echo "deploy: chart, compose file, workflows and scripts are in order"
