package manifest

import (
	"cmp"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/summary"
)

func (r *reader) route(prefix, target string, span summary.Span) {
	r.Routes = append(r.Routes, summary.Route{Prefix: pathPrefix(prefix), Target: r.value(target, inShell), Span: span})
}

// directive splits a line into words, and records it as a setting.
func (r *reader) directive(s statement) (name string, args []string) {
	words := strings.Fields(cutComment(s.text))
	for i, word := range words {
		words[i] = unquote(word)
	}
	if len(words) == 0 {
		return "", nil
	}
	r.set(words[0], strings.Join(words[1:], " "), s.span)
	return strings.ToLower(words[0]), words[1:]
}

func (r *reader) apache(text string) error {
	r.Format = summary.Proxy
	section := "" // the path of a <Location>, or the address of a <Proxy>
	for _, s := range continuedLines(r.cutTemplate(text)) {
		name, args := r.directive(s)
		at := slices.IndexFunc(args, func(arg string) bool { return strings.Contains(arg, "://") || strings.HasPrefix(arg, "${") })
		switch {
		case hasAnyPrefix(name, "<location", "<proxy") && len(args) > 0:
			section = unquote(strings.TrimSuffix(args[0], ">"))
		case at < 0:
		case name == "balancermember":
			balancer := strings.Trim(strings.TrimPrefix(section, "balancer:"), "/")
			r.Upstreams = append(r.Upstreams, r.binding(balancer, args[at], inShell, s.span))
		case name == "proxypass" || name == "proxypassmatch" || name == "rewriterule" && proxies(args[len(args)-1]):
			prefix := section
			if at > 0 {
				prefix = args[0]
			}
			r.route(prefix, args[at], s.span)
		}
	}
	return nil
}

// proxies reports whether a RewriteRule's flags pass the request on, rather
// than redirect the browser.
func proxies(flags string) bool {
	return slices.ContainsFunc(strings.Split(strings.Trim(flags, "[]"), ","), func(flag string) bool { return flag == "P" || flag == "proxy" })
}

func (r *reader) haproxy(text string) error {
	r.Format = summary.Proxy
	for _, s := range continuedLines(r.cutTemplate(text)) {
		switch name, args := r.directive(s); {
		case name == "server" && len(args) > 1:
			r.route("/", args[1], s.span)
		case name == "server-template" && len(args) > 2:
			r.route("/", args[2], s.span)
		}
	}
	return nil
}

func (r *reader) caddy(text string) error {
	r.Format = summary.Proxy
	handled, matchers := "/", map[string]string{}
	for _, s := range continuedLines(strings.NewReplacer("{$", "${", "{env.", "${").Replace(r.cutTemplate(text))) {
		name, args := r.directive(s)
		prefix := handled
		if len(args) > 1 && strings.HasPrefix(name, "@") && args[0] == "path" {
			matchers[name] = args[1]
		}
		if len(args) > 0 && hasAnyPrefix(args[0], "/", "@", "*") {
			prefix, args = cmp.Or(matchers[strings.ToLower(args[0])], args[0]), args[1:]
		}
		switch name {
		case "handle", "handle_path", "route":
			handled = prefix
		case "}":
			handled = "/"
		case "reverse_proxy", "to", "php_fastcgi", "forward_auth":
			for _, target := range slices.DeleteFunc(args, func(arg string) bool { return arg == "{" }) {
				r.route(prefix, target, s.span)
			}
		}
	}
	return nil
}

// developmentProxy reads the proxy of Create React App, in package.json, and
// that of Angular, in proxy.conf.json.
func (r *reader) developmentProxy(root *node) {
	add := func(prefix string, target *node) {
		if target.is(scalar) {
			r.DevelopmentRoutes = append(r.DevelopmentRoutes, summary.Route{Prefix: pathPrefix(prefix), Target: literal(target.text), Span: target.span})
		}
	}
	if r.name == "package.json" {
		add("/", root.get("proxy"))
	} else if strings.HasPrefix(r.name, "proxy.conf") {
		for _, route := range root.fields() {
			add(route.key, route.get("target"))
		}
	}
}

// pathPrefix is the literal start of a path pattern.
func pathPrefix(pattern string) string {
	pattern = strings.TrimPrefix(pattern, "^")
	if i := strings.IndexAny(pattern, `*(.[{$?\`); i >= 0 {
		pattern = pattern[:i]
	}
	return "/" + strings.TrimPrefix(pattern, "/")
}
