package cli_test

import (
	"strings"
	"testing"

	"github.com/plumbgate/plumbgate/app/git/gittest"
	"github.com/plumbgate/plumbgate/app/hook/hooktest"
	"github.com/plumbgate/plumbgate/app/judge/judgetest"
	"github.com/plumbgate/plumbgate/engine/policy"
)

func TestABaselineHoldsOnEveryClientSurface(t *testing.T) {
	central := judgetest.Baseline()
	central[policy.ConfigPath] += "rollout: {frsh: observe}\n"
	a := newAccount(t, map[string]gittest.Files{policy.CentralRepo: central, "fresh": {"main.py": "print(1)\n"}})
	fresh := a.checkouts["fresh"]
	pull(t, fresh)
	if answer, reason := hookSays(t, "claude", fresh.Dir, hooktest.Write("claude", fresh.Dir, "a.py", judgetest.Leak)); answer != "deny" {
		t.Errorf("the hook says %q: %s", answer, reason)
	}
	if text, _ := overMCP(t, fresh.Dir, "a.py", judgetest.Leak); !strings.Contains(text, `"refused"`) {
		t.Errorf("MCP says %s", text)
	}
	for code, text := range []string{judgetest.UnknownCall, judgetest.Leak} {
		fresh.Write(gittest.Files{"a.py": text})
		if run := plumbgate(t, fresh.Dir, "", "check"); run.code != code {
			t.Errorf("check of %s: %+v", text, run)
		}
	}
	if run := plumbgate(t, fresh.Dir, "", "init"); !strings.Contains(run.out, "Wrote") || plumbgate(t, fresh.Dir, "", "validate").code != 0 {
		t.Errorf("a repository under the baseline cannot draft its own architecture: %+v", run)
	}

	pull(t, a.checkouts[policy.CentralRepo])
	if run := plumbgate(t, a.checkouts[policy.CentralRepo].Dir, "", "validate"); run.code != 0 || !strings.Contains(run.out, "'frsh', and the account has no such repository") {
		t.Errorf("validate: %+v", run)
	}
}
