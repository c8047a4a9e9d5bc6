package auth

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"time"
)

const sessionCookie = "plumbgate_session"

// attemptCookie names the cookie of one attempt to sign in, so that each tab has its own.
func attemptCookie(state string) string {
	return fmt.Sprintf("plumbgate_signin_%.6x", sha256.Sum256([]byte(state)))
}

// cookieName keeps a sibling subdomain from setting the cookie, where there is TLS.
func (a *Authenticator) cookieName(name string) string {
	if a.secure {
		return "__Host-" + name
	}
	return name
}

func (a *Authenticator) setCookie(w http.ResponseWriter, name, value string, life time.Duration) {
	http.SetCookie(w, &http.Cookie{
		Name: a.cookieName(name), Value: value, Path: "/", MaxAge: int(life.Seconds()),
		Secure: a.secure, HttpOnly: true, SameSite: http.SameSiteLaxMode,
	})
}

func (a *Authenticator) cookie(r *http.Request, name string) string {
	cookie, err := r.Cookie(a.cookieName(name))
	if err != nil {
		return ""
	}
	return cookie.Value
}

func (a *Authenticator) clearCookie(w http.ResponseWriter, name string) {
	a.setCookie(w, name, "", -time.Second)
}
