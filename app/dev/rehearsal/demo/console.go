package demo

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"

	"github.com/plumbgate/plumbgate/app/dev/rehearsal"
)

func replayInConsole(ctx context.Context, s *show) error {
	page, err := url.Parse(s.refusal)
	if err != nil {
		return err
	}
	jar, _ := cookiejar.New(nil) // it has no error to give
	browser := &http.Client{Jar: jar}
	s.say("   The refused check links to %s", page)
	if _, err := visit(ctx, browser, page, nil, "Continue with "+s.Forge.Name()); err != nil {
		return err
	}
	s.say("   It shows a stranger only the sign-in page.")

	s.Forge.SignIn(jar, architect)
	login := page.ResolveReference(&url.URL{Path: "/auth/login", RawQuery: url.Values{"next": {page.Path}}.Encode()})
	verdict, err := visit(ctx, browser, login, nil, rehearsal.ReadPaymentsDB.Rule)
	if err != nil {
		return err
	}
	_, token, _ := strings.Cut(verdict, `name="token" value="`)
	token, _, _ = strings.Cut(token, `"`)
	if _, err := visit(ctx, browser, page.JoinPath("replay"), url.Values{"token": {token}, "deep": {"1"}}, "Identical."); err != nil {
		return err
	}
	s.say("   %s signs in through %s and presses Deep replay: identical.", architect, s.Forge.Name())
	return nil
}

// visit opens a page, or posts a form to it, and expects a text in the answer.
func visit(ctx context.Context, browser *http.Client, page *url.URL, form url.Values, expected string) (string, error) {
	method := http.MethodGet
	if form != nil {
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(ctx, method, page.String(), strings.NewReader(form.Encode()))
	if err != nil {
		return "", err
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	reply, err := browser.Do(request)
	if err != nil {
		return "", err
	}
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	if err == nil && !strings.Contains(string(body), expected) {
		err = fmt.Errorf("expected %q at %s, which answers %s:\n%s", expected, page, reply.Status, body)
	}
	return string(body), err
}
