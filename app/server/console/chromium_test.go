package console_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/plumbgate/plumbgate/app/server/keys"
	"github.com/plumbgate/plumbgate/app/server/servertest"
	"github.com/plumbgate/plumbgate/ledger/chain"
)

func TestInChromium(t *testing.T) {
	t.Parallel()
	program, r := chromium(t), servertest.New(t)
	s, b := tell(r), launch(t, program)
	s.survey()

	b.leave(chromedp.Navigate(s.URL + s.waiting))
	b.inspect("signin")
	b.leave(chromedp.Click(".signin"))
	b.leave(chromedp.Click("#dana"))
	s.acceptAndReplay(b)
	s.issueAKey(b)
	s.openEveryPage(b)
	b.leave(chromedp.Click(".who button"))
	b.reads("Sign in")
	setUp(t, b)
}

func (s *story) acceptAndReplay(b browser) {
	b.inspect("review")
	run(b, chromedp.SendKeys("textarea", "The vendor is approved"))
	b.tabTo("accept")
	b.leave(chromedp.KeyEvent("\r"))
	b.reads("The vendor is approved")

	b.leave(chromedp.Navigate(s.URL + s.refused))
	b.tabTo("replay")
	b.leave(chromedp.KeyEvent("\r"))
	b.leave(chromedp.Reload())
	b.reads("Identical.")
	if replays := servertest.Entries[chain.Replay](s.Rig); len(replays) != 1 {
		b.Errorf("a replay and a reload made %d replays", len(replays))
	}
	b.inspect("verdict")
	b.leave(chromedp.Click(".erase"))
	b.inspect("erase")
}

func (s *story) issueAKey(b browser) {
	b.leave(chromedp.Navigate(s.URL + "/keys/acme"))
	run(b, chromedp.SendKeys("[name=name]", "coder"))
	run(b, chromedp.SendKeys("[name=repos]", "shopp"))
	b.leave(chromedp.Click("#issue"))
	b.inspect("fault")
	if beside := run(b, chromedp.Evaluate[string](`document.querySelector("[value=shopp] + .fault").innerText`)); !strings.Contains(beside, "shopp") {
		b.Errorf("beside the field is %q", beside)
	}

	// The second click comes while the first is on its way, and the browser drops the first answer.
	run(b, chromedp.Evaluate[bool](`document.querySelector("[name=repos]").value = "shop"; issue.click(); setTimeout(() => issue.click(), 5); true`))
	run(b, chromedp.WaitVisible("#secret"))
	secret := regexp.MustCompile(`plumbgate_\w+`).FindString(b.text())
	b.leave(chromedp.Reload())
	if issued := servertest.Entries[keys.Issued](s.Rig); len(issued) != 1 || secret == "" || !strings.Contains(b.text(), secret) {
		b.Errorf("a double click and a reload issued %d keys, and show:\n%s", len(issued), b.text())
	}
	b.inspect("issued")
	b.leave(chromedp.Click(".revoke"))
	b.inspect("revoke")
}

func (s *story) openEveryPage(b browser) {
	b.leave(chromedp.Navigate(s.URL + "/chain/acme"))
	b.leave(chromedp.Click("#verify"))
	s.awaitVerification()
	b.leave(chromedp.Reload())
	run(b, chromedp.SendKeys("#search", s.merge[:9]))
	b.leave(chromedp.KeyEvent("\r"))
	b.reads("Merged, by carol")
	b.inspect("commit")

	pages := map[string]string{"control": "/controls/acme?id=no-pii-in-logs", "event": asEvent(s.refused), "absent": "/nowhere"}
	linksIn := func(selector string) []string {
		return run(b, chromedp.Evaluate[[]string](`[...document.querySelectorAll("`+selector+` a")].map(a => a.pathname)`))
	}
	for _, group := range linksIn(".top nav") {
		b.leave(chromedp.Navigate(s.URL + group))
		for _, path := range append(linksIn(".pages"), group) {
			pages[strings.Split(path, "/")[1]] = path
		}
	}
	for name, path := range pages {
		if reply := run(b, chromedp.NavigateResponse(s.URL+path)); reply.Status != ok && name != "absent" {
			b.Errorf("%s answers %d", path, reply.Status)
		}
		b.inspect(name)
	}
}

// setUp types an organisation and presses Enter, on a server that has no App.
func setUp(t *testing.T, b browser) {
	r := servertest.Prepare(t)
	r.Settings.AppID, r.Settings.AppKeyFile, r.Settings.WebhookSecret = 0, "", ""
	r.Launch()
	expect(t, 404, "stylesheet")(r.Get("/nowhere"))
	b.leave(chromedp.Navigate(r.URL + links(r.Logs(), `(/setup\?state=\w+)`)[0]))
	b.inspect("setup")
	b.leave(chromedp.Click("#continue"))
	b.reads("Name the organisation")
	run(b, chromedp.SendKeys("[name=org]", "acme"))
	b.leave(chromedp.KeyEvent("\r"))
	b.reads("Create the App for acme")
	b.inspect("setup-create")
	b.leave(chromedp.Click("#create"))
	b.reads("The App is ready")
	if owner := r.GitHub.App().Owner.Login; owner != "acme" {
		t.Errorf("the App belongs to %s", owner)
	}
}
