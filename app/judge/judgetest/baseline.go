package judgetest

import (
	"github.com/plumbgate/plumbgate/app/git/gittest"
	"github.com/plumbgate/plumbgate/engine/policy"
)

// Two Python files: one that [Baseline] refuses, and one with a call to a host that is no node.
const (
	Leak        = "import logging\n\ndef save(trade):\n    logging.info(f\"{trade.tax_id}\")\n"
	UnknownCall = "import requests\n\ndef call():\n    requests.get(\"https://api.elsewhere.net/x\")\n"
)

// Baseline is a central repository that maps nothing, and keeps tax ids out of the logs of all but sandboxes.
func Baseline() gittest.Files {
	return gittest.Files{
		policy.ConfigPath: "governance: {file: floor.calm.json}\nbaseline: [\"*\", \"!sandbox-*\"]\n",
		"floor.calm.json": `{"nodes": [], "relationships": [], "controls": {"no-tax-ids": {"description": "Tax ids stay out of logs.",
  "requirements": [{"requirement-url": "plumbgate:control", "config": {"forbidden_in_logs": ["tax_id"]}}]}}}`,
	}
}
