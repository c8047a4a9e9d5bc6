package manifest

import (
	"strings"

	"github.com/plumbgate/plumbgate/engine/summary"
)

// A directive is one statement of an nginx file.
type directive struct {
	name string
	args []string
	// block is the directive whose braces it stands in.
	block *directive
	span  summary.Span
}

func (r *reader) nginx(text string) error {
	r.Format = summary.Proxy
	directives, err := parseNginx(r.cutTemplate(text))
	assigned := map[string]summary.Value{}
	for _, d := range directives {
		if len(d.args) == 0 {
			continue
		}
		r.set(d.name, strings.Join(d.args, " "), d.span)
		switch target := r.nginxValue(d.args[len(d.args)-1], assigned); {
		case d.name == "set":
			assigned[strings.TrimPrefix(d.args[0], "$")] = target
		case d.name == "server" && d.block.name == "upstream" && len(d.block.args) > 0:
			r.Upstreams = append(r.Upstreams, summary.Binding{Key: d.block.args[0], Value: r.nginxValue(d.args[0], assigned), Span: d.span})
		case d.block.name == "map" && len(d.block.args) == 2:
			name := strings.TrimPrefix(d.block.args[1], "$")
			if earlier, ok := assigned[name]; ok {
				target = bounded(oneOf(earlier, target))
			}
			assigned[name] = target
		case isPass(d.name):
			r.Routes = append(r.Routes, summary.Route{Prefix: d.location(), Target: target, Span: d.span})
		}
	}
	return err
}

func isPass(name string) bool {
	switch name {
	case "proxy_pass", "grpc_pass", "fastcgi_pass", "uwsgi_pass", "scgi_pass", "memcached_pass":
		return true
	}
	return false
}

// nginxValue tells nginx's own variables, in lower case, from those of the
// environment that envsubst fills in.
func (r *reader) nginxValue(text string, assigned map[string]summary.Value) summary.Value {
	return bounded(rewrite(r.value(text, inShell), func(leaf summary.Value) summary.Value {
		if value, ok := assigned[leaf.Text]; ok && leaf.Kind == summary.Variable {
			return value
		}
		switch {
		case leaf.Kind != summary.Variable || leaf.Text != strings.ToLower(leaf.Text):
			return leaf
		case leaf.Text == "request_uri" || leaf.Text == "uri":
			return literal("/")
		case leaf.Text == "scheme":
			return literal("http")
		}
		return summary.Value{}
	}))
}

func (d *directive) location() string {
	for block := d.block; block != nil; block = block.block {
		if block.name == "location" && len(block.args) > 0 {
			return pathPrefix(block.args[len(block.args)-1])
		}
	}
	return "/"
}

func parseNginx(text string) ([]*directive, error) {
	var directives []*directive
	lines, depth := indexLines(text), 0
	current := &directive{block: &directive{}}
	for i := 0; i < len(text); {
		token, end := nginxToken(text, i)
		line := lines.line(i)
		switch i = end; token {
		case "":
		case ";":
			directives = append(directives, current)
			current = &directive{block: current.block}
		case "{":
			if depth++; depth > maxDepth {
				return nil, tooNested(line)
			}
			current = &directive{block: current}
		case "}":
			if depth > 0 {
				depth, current = depth-1, &directive{block: current.block.block}
			}
		default:
			current.add(unquote(token), line)
		}
	}
	return directives, nil
}

func (d *directive) add(word string, line int) {
	if d.span.EndLine = line; d.span.Line == 0 {
		d.name, d.span.Line = word, line
	} else {
		d.args = append(d.args, word)
	}
}

// nginxToken returns the token at start, which is empty for a space or a comment.
func nginxToken(text string, start int) (string, int) {
	switch c := text[start]; {
	case isSpace(c):
		return "", start + 1
	case c == '#':
		return "", endOf(text, start, "\n")
	case c == ';' || c == '{' || c == '}':
		return text[start : start+1], start + 1
	case c == '"' || c == '\'':
		end := endOfString(text, start)
		return text[start:end], end
	}
	end := start
	for end < len(text) && !isSpace(text[end]) && strings.IndexByte(";{}", text[end]) < 0 {
		if strings.HasPrefix(text[end:], "${") {
			end = endOf(text, end, "}")
		} else {
			end++
		}
	}
	return text[start:end], end
}
