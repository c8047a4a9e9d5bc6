package command_test

import (
	"bytes"
	"strings"
	"testing"
	"time"

	"github.com/plumbgate/plumbgate/app/dev/githost"
	"github.com/plumbgate/plumbgate/app/dev/gitlabsim"
	"github.com/plumbgate/plumbgate/app/server/command"
)

func TestGitLabSetup(t *testing.T) {
	sim := gitlabsim.New(t, gitlabsim.Options{})
	group, bot, developer := sim.Group("acme"), sim.Bot("gatekeeper"), sim.Bot("junior")
	group.Grant(bot, gitlabsim.Maintainer)
	group.Grant(developer, gitlabsim.Developer)
	shop := sim.Group("acme/retail").CreateProject(bot, "shop", githost.Files{"a": "a"})
	const day = 24 * time.Hour
	token := sim.Token(bot, 300*day, "api")
	t.Setenv("PLUMBGATE_GITLAB_URL", sim.URL)
	t.Setenv("PLUMBGATE_GITLAB_WEBHOOK_SECRET", "a secret")
	t.Setenv("PLUMBGATE_PUBLIC_URL", sim.URL+"/elsewhere/")
	expect := func(token, groups string, code int, text string) {
		t.Helper()
		t.Setenv("PLUMBGATE_GITLAB_TOKEN", token)
		t.Setenv("PLUMBGATE_GITLAB_GROUPS", groups)
		var out bytes.Buffer
		got := command.Main(&command.Session{Context: t.Context(), Out: &out, Err: &out}, []string{"gitlab", "setup"})
		if got != code || !strings.Contains(out.String(), text) || strings.Contains(out.String(), token) {
			t.Errorf("exit %d, want %d with %q:\n%s", got, code, text, &out)
		}
	}

	expect(token, "", 2, "set all of")
	expect(token, "acme/retail", 2, "top-level groups")
	expect(token, "acne", 2, "read the group acne")
	expect("not-a-token", "acme", 2, "401")
	expect(sim.Token(bot, 300*day, "read_api"), "acme", 2, "needs the scope api")
	expect(sim.Token(developer, 300*day, "api"), "acme", 1, "takes the role Maintainer")
	expect(token, "acme", 1, "acme/retail/shop: CANNOT BLOCK")
	shop.Configure(func(s *gitlabsim.Settings) { s.PipelinesMustSucceed = true })
	expect(token+"\n", " acme,", 0, "in 1 of 1 projects")
	expect(sim.Token(bot, 10*day, "api"), "acme", 0, "Rotate it now")
	if hooks := shop.Hooks(); len(hooks) != 1 || hooks[0].URL != sim.URL+"/elsewhere/webhook/gitlab" {
		t.Errorf("the hooks are %+v", hooks)
	}
}
