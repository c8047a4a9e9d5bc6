package auth

import (
	"net/http"
	"time"
)

const (
	sessionCookie = "plumbgate_session"
	attemptCookie = "plumbgate_signin"
)

// cookieName keeps a sibling subdomain from setting the cookie, where there is TLS.
func (d *Door) cookieName(name string) string {
	if d.secure {
		return "__Host-" + name
	}
	return name
}

func (d *Door) setCookie(w http.ResponseWriter, name, value string, life time.Duration) {
	http.SetCookie(w, &http.Cookie{
		Name: d.cookieName(name), Value: value, Path: "/", MaxAge: int(life.Seconds()),
		Secure: d.secure, HttpOnly: true, SameSite: http.SameSiteLaxMode,
	})
}

func (d *Door) cookie(r *http.Request, name string) string {
	cookie, err := r.Cookie(d.cookieName(name))
	if err != nil {
		return ""
	}
	return cookie.Value
}

func (d *Door) clearCookie(w http.ResponseWriter, name string) {
	d.setCookie(w, name, "", -time.Second)
}
