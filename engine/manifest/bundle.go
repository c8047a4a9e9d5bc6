package manifest

import (
	"cmp"
	"encoding/base64"
	"strings"

	"github.com/plumbgate/plumbgate/engine/summary"
)

func (r *reader) bundle(n *node, name summary.Value) {
	bundle := summary.Bundle{Name: name, Span: n.span}
	for _, entry := range n.all("data") {
		r.fill(&bundle, entry.fields(), n.str("kind") == "Secret")
	}
	for _, entry := range n.all("stringData") {
		r.fill(&bundle, entry.fields(), false)
	}
	r.Bundles = append(r.Bundles, bundle)
}

// fill adds a bundle's entries, which are files or variables. A Secret's are encoded.
func (r *reader) fill(bundle *summary.Bundle, entries []*node, encoded bool) {
	for _, entry := range entries {
		if encoded {
			text := entry.text
			if decoded, err := base64.StdEncoding.DecodeString(text); err == nil {
				text = string(decoded)
			}
			bundle.Entries = append(bundle.Entries, r.binding(entry.key, text, inSettings, entry.span))
			continue
		}
		entry.bound = true
		if file, ok := r.embedded(entry); ok {
			bundle.Files = append(bundle.Files, file)
			r.Bindings = append(r.Bindings, file.Bindings...)
			continue
		}
		b := r.binding(entry.key, entry.text, inSettings, entry.span)
		bundle.Entries, r.Bindings = append(bundle.Entries, b), append(r.Bindings, b)
	}
}

// embedded reads an entry whose key is the name of a config file.
func (r *reader) embedded(entry *node) (summary.Embedded, bool) {
	parse := syntaxOfContent(entry.key, entry.text)
	if parse == nil || r.nesting > 0 || !strings.ContainsAny(entry.text, "\n={") {
		return summary.Embedded{}, false
	}
	inner := &reader{name: baseName(entry.key), nesting: r.nesting + 1, holes: r.holes, limit: r.limit, isRendered: hasTemplateSuffix(entry.key)}
	config, err := inner.read(parse, entry.text)
	if r.holes = inner.holes; isPastLimit(err) {
		r.limit.err = cmp.Or(r.limit.err, err)
	}
	relocate(&config, entry)
	return summary.Embedded{Name: entry.key, Config: config}, err == nil
}

// relocate moves the lines of an embedded file to those of the entry that holds it.
func relocate(config *summary.Config, entry *node) {
	move := func(span *summary.Span) {
		span.Line = min(span.Line+entry.textLine-1, entry.span.EndLine)
		span.EndLine = min(span.EndLine+entry.textLine-1, entry.span.EndLine)
	}
	for i := range config.Bindings {
		move(&config.Bindings[i].Span)
	}
	for i := range config.Upstreams {
		move(&config.Upstreams[i].Span)
	}
	for i := range config.Routes {
		move(&config.Routes[i].Span)
	}
}
