package judge_test

import (
	"testing"

	"github.com/plumbgate/plumbgate/app/git/gittest"
	"github.com/plumbgate/plumbgate/app/judge/judgetest"
	"github.com/plumbgate/plumbgate/engine/fact"
)

// On a developer's machine, the port alone says which node is called.
func TestAnotherPortMovesTheCallsOfOtherFiles(t *testing.T) {
	t.Parallel()
	const settings = "services/rooms/settings.ts"
	base := gittest.Read(t, judgetest.Root(t)+"/testdata/cases/policy")
	base["services/rooms/client.ts"] = "import { peerPort } from './settings';\nfetch(`http://localhost:${peerPort}/x`);\n"
	base[settings] = "export const peerPort: number = 8002;\n"
	change := judgetest.Case{Base: base, Change: gittest.Files{settings: "export const peerPort: number = 8443;\n"}}
	if verdict := verdictOf(t, cold(), change.Landing(t)); verdict.Decision == fact.Allowed {
		t.Error("a call that now goes to the port of invoices is allowed")
	}
}
