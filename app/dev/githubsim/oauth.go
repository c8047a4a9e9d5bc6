package githubsim

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
)

const (
	codeLife         = 10 * time.Minute
	refreshTokenLife = 184 * 24 * time.Hour
	sessionCookie    = "user_session"
)

// A grant is what an authorisation code or a refresh token stands for.
type grant struct {
	user                   *Account
	redirectURI, challenge string
	expires                time.Time
}

// SignIn signs the browser that owns the jar in to GitHub, so that an App's
// request for authorisation comes straight back. Any other browser is shown a
// list of people, each a link whose id is the login.
func (s *Sim) SignIn(jar http.CookieJar, person *Account) {
	root, err := url.Parse(s.URL)
	must(err)
	jar.SetCookies(root, []*http.Cookie{{Name: sessionCookie, Value: person.Login, Path: "/login"}})
}

// Revoke withdraws a person's authorisation of the App, and with it their tokens.
func (s *Sim) Revoke(person *Account) {
	defer s.act()()
	maps.DeleteFunc(s.tokens, func(_ string, t *token) bool { return t.user == person })
	maps.DeleteFunc(s.web.grants, func(_ string, g grant) bool { return g.user == person })
	s.raise("github_app_authorization", nil, nil, person, object{"action": "revoked"})
}

func (s *Sim) authorize(w http.ResponseWriter, r *http.Request) {
	defer s.act()()
	query := r.URL.Query()
	back, problem := s.app.callback(query)
	if problem != "" {
		http.Error(w, problem, http.StatusBadRequest)
		return
	}
	login := query.Get("login")
	if cookie, err := r.Cookie(sessionCookie); err == nil {
		login = cookie.Value
	}
	person := s.accounts[strings.ToLower(login)]
	if person == nil || person.Type != "User" {
		s.offerPeople(w, query)
		return
	}
	if !s.app.admits(person) {
		http.NotFound(w, r)
		return
	}
	code := rand.Text()
	s.web.grants[code] = grant{person, query.Get("redirect_uri"), query.Get("code_challenge"), s.now().Add(codeLife)}
	redirectWithCode(w, r, back, code)
}

func (app App) callback(query url.Values) (back, problem string) {
	back = query.Get("redirect_uri")
	if back == "" && len(app.CallbackURLs) > 0 {
		back = app.CallbackURLs[0]
	}
	switch {
	case query.Get("client_id") != app.ClientID:
		return "", "unknown client_id"
	case back == "" || len(app.CallbackURLs) > 0 && !slices.Contains(app.CallbackURLs, back):
		return "", "The redirect_uri is not associated with this application."
	case query.Has("code_challenge") && query.Get("code_challenge_method") != "S256":
		return "", "code_challenge_method must be S256"
	}
	return back, ""
}

func (s *Sim) offerPeople(w http.ResponseWriter, query url.Values) {
	type choice struct{ Login, URL string }
	var choices []choice
	for _, key := range slices.Sorted(maps.Keys(s.accounts)) {
		if a := s.accounts[key]; a.Type == "User" {
			query.Set("login", a.Login)
			choices = append(choices, choice{a.Login, "?" + query.Encode()})
		}
	}
	render(w, "signin", choices)
}

// redirectWithCode sends the browser back with a code and the state it came with.
func redirectWithCode(w http.ResponseWriter, r *http.Request, back, code string) {
	to, err := url.Parse(back)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	query := to.Query()
	query.Set("code", code)
	if state := r.FormValue("state"); state != "" {
		query.Set("state", state)
	}
	to.RawQuery = query.Encode()
	http.Redirect(w, r, to.String(), http.StatusFound)
}

// exchange answers 200 even when it fails, and in JSON only when asked to.
func (s *Sim) exchange(w http.ResponseWriter, r *http.Request) {
	_ = r.ParseForm() // a form that cannot be read holds no valid code
	answer := s.redeem(r)
	if strings.Contains(r.Header.Get("Accept"), "json") {
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(answer)
		return
	}
	form := url.Values{}
	for key, value := range answer {
		form.Set(key, fmt.Sprint(value))
	}
	w.Header().Set("Content-Type", "application/x-www-form-urlencoded")
	_, _ = w.Write([]byte(form.Encode()))
}

func (s *Sim) redeem(r *http.Request) object {
	defer s.act()()
	id, secret, _ := r.BasicAuth()
	if cmp.Or(r.FormValue("client_id"), id) != s.app.ClientID || cmp.Or(r.FormValue("client_secret"), secret) != s.app.ClientSecret {
		return object{"error": "incorrect_client_credentials"}
	}
	code := cmp.Or(r.FormValue("code"), r.FormValue("refresh_token"))
	g := s.web.grants[code]
	delete(s.web.grants, code)
	digest := sha256.Sum256([]byte(r.FormValue("code_verifier")))
	switch {
	case !s.now().Before(g.expires), g.challenge != "" && g.challenge != base64.RawURLEncoding.EncodeToString(digest[:]):
		return object{"error": "bad_verification_code"}
	case g.redirectURI != "" && cmp.Or(r.FormValue("redirect_uri"), g.redirectURI) != g.redirectURI:
		return object{"error": "redirect_uri_mismatch"}
	}
	access, refresh := "ghu_"+rand.Text()+rand.Text()[:10], "ghr_"+rand.Text()+rand.Text()
	s.tokens[access] = &token{user: g.user, permissions: s.app.Permissions, expires: s.now().Add(userTokenLife)}
	s.web.grants[refresh] = grant{user: g.user, expires: s.now().Add(refreshTokenLife)}
	return object{
		"access_token": access, "expires_in": int(userTokenLife.Seconds()), "token_type": "bearer", "scope": "",
		"refresh_token": refresh, "refresh_token_expires_in": int(refreshTokenLife.Seconds()),
	}
}
