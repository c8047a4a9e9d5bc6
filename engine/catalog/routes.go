package catalog

import (
	"strings"

	"github.com/plumbgate/plumbgate/engine/spell"
)

// IsPublicEndpoint reports the words of a route or an action that has to be open, whatever its siblings ask.
func IsPublicEndpoint(words []string) bool {
	joined := strings.Join(words, "")
	return strings.Contains(joined, "signin") || strings.Contains(joined, "signup") || strings.Contains(joined, "wellknown") ||
		hasAny(words, " health healthz healthcheck ready readyz readiness livez liveness ping metrics login logout register forgot callback webhook webhooks"+
			" public robots favicon sitemap openapi swagger options ")
}

// A RouteRole is what a call does in a table of routes.
type RouteRole uint8

// The roles.
const (
	NoRoute  RouteRole = iota
	Serve              // serves a path with a handler, behind any middleware beside it
	Group              // makes a router under its receiver, with its own middleware
	Layer              // adds middleware to its receiver, or mounts a router on it
	Protect            // guards its receiver, or with arguments adds them to it
	Unguard            // takes guards from its receiver
	Matching           // starts a line of a filter chain
)

// RouteRoleOf is the role of a call with a folded name.
func RouteRoleOf(language, name string) RouteRole {
	switch {
	case language == "Rust" && spell.Among(" layer routelayer wrap nest nestservice merge service configure ", name):
		return Layer
	case language == "Rust" && name == "resource", spell.Among(" Ruby Rust ", language) && spell.Among(" namespace scope ", name):
		return Group
	case language == "Go" && spell.Among(" handler handlerfunc methodfunc to ", name):
		return Serve
	case language == "Go" && name == "filter":
		return Layer
	case language == "PHP" && name == "can":
		return Protect
	}
	switch name {
	case "get", "post", "put", "patch", "delete", "head", "options", "all", "any", "match", "handle", "handlefunc", "websocket", "ws",
		"resource", "resources", "apiresource", "path", "repath", "url", "addurlrule", "addapiroute", "apiroute":
		return Serve
	case "group", "route", "with", "prefix", "pathprefix", "mapgroup", "apirouter", "fastapi", "authenticate", "authenticated", "newserver":
		return Group
	case "use", "mount", "includerouter", "registerblueprint", "beforerequest", "addhook", "addmiddleware", "usemiddleware", "addendpointfilter", "addinterceptor", "apply", "useglobalguards":
		return Layer
	case "requireauthorization", "middleware", "useauthorization", "useauthentication":
		return Protect
	case "allowanonymous", "withoutmiddleware":
		return Unguard
	case "requestmatchers", "antmatchers", "mvcmatchers", "regexmatchers", "pathmatchers", "anyrequest", "anyexchange":
		return Matching
	}
	if strings.HasPrefix(name, "map") && len(name) > len("map") {
		return Serve
	}
	return NoRoute
}

// IsRouter reports whether a variable holds a router, by its folded name and
// that of its type or of the function that makes it.
func IsRouter(name, maker string) bool {
	return spell.Among(" app router ", name) || strings.HasSuffix(maker, "router") ||
		spell.Among(" express gindefault ginnew ginengine ginroutergroup echonew echoecho echogroup fibernew fiberapp grpcnewserver flask fastapi blueprint ", maker)
}

// IsRouteAnnotation reports whether an annotation with a folded name maps a request to a method.
func IsRouteAnnotation(name string) bool {
	verb := strings.TrimSuffix(strings.TrimPrefix(name, "http"), "mapping")
	return spell.Among(" get post put patch delete head options all request route path controller action apiroute websocket query mutation ", verb)
}

// IsUsuallyPublic reports whether a path pattern is one that programs serve to anyone.
func IsUsuallyPublic(pattern string) bool {
	// After a wildcard, only the extension of a file says what is opened.
	if before, after, isWild := strings.Cut(pattern, "/**/"); isWild && !strings.Contains(after, ".") {
		pattern = before
	}
	words := strings.FieldsFunc(strings.ToLower(pattern), func(r rune) bool { return r < 'a' || r > 'z' })
	return pattern == "/" || hasAny(words, " health healthz ready readyz info ping login logout signin signup register auth oauth error public static assets"+
		" resources css js img images fonts webjars favicon swagger docs openapi robots known index ")
}
