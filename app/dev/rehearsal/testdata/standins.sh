# shellcheck shell=bash
# Stand-ins for the commands in the docs that need Docker or a cluster, or that
# take minutes. Each checks that what its arguments name exists.

chart=deploy/helm/plumbgate

make() { command make --dry-run --directory "$ROOT" "$@" > /dev/null; }

# go run|test PACKAGE FLAGS
go() {
  test -d "$ROOT/$2"
  for arg in "${@:3}"; do
    [[ $arg != -* || $arg == -run ]] || grep -rq "\"${arg#-}\"" "$ROOT/$2"
  done
}

docker() {
  for arg; do
    [[ $arg != deploy/* ]] || test -f "$arg"
  done
  if [[ $1 == compose ]]; then
    for required in $(grep -o '[A-Z_]*:?' deploy/compose.yaml); do
      grep -q "^${required%:?}=." deploy/.env
    done
  fi
}

# kubectl create secret generic NAME --from-file=PATH
kubectl() {
  grep -q "secret: $4\$" $chart/values.yaml
  mkdir -p "secrets/$4"
  find "${5#--from-file=}" -type f -exec cp {} "secrets/$4" ';'
}

# helm install NAME CHART --set VALUES
helm() {
  for value in ${5//,/ }; do
    jq --exit-status --arg path "${value%%=*}" 'reduce ($path | split("."))[] as $key (.; .properties[$key])' "$3/values.schema.json" > /dev/null
  done
  test -s secrets/plumbgate-owner/database-url
  for key in $(sed -n 's/^ *"[A-Z_]*" "\([a-z-]*\)".*/\1/p; s/.*{key: \([a-z-]*\),.*/\1/p' "$3/templates/deployment.yaml"); do
    [[ $key == gitlab-* && $5 != *gitlab.groups* ]] || grep -qvx null "secrets/plumbgate/$key"
  done
  PLUMBGATE_SIGNING_KEY_FILE=secrets/plumbgate/signing-key plumbgate-server ledger key
}
