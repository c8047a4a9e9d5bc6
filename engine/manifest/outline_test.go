package manifest

import (
	"fmt"
	"strings"

	"github.com/plumbgate/plumbgate/engine/summary"
)

// outline prints a summary, one fact to a line. Of a deployment it leaves out
// the flat keys, which only repeat the file.
func outline(c *summary.Config) string {
	var out strings.Builder
	line := func(span summary.Span, format string, args ...any) {
		fmt.Fprintf(&out, "%d %s\n", span.Line, strings.TrimSpace(fmt.Sprintf(format, args...)))
	}
	bindings := func(label string, list []summary.Binding) {
		for _, b := range list {
			line(b.Span, "%s %s = %s %s", label, b.Key, spelled(b.Value), b.Profile)
		}
	}
	inputs := func(list []summary.Input) {
		for _, i := range list {
			line(i.Span, "input %s%s mounted=%t %s %s", spellKnown(i.Path), spellKnown(i.Bundle), i.Mounted, i.Key, i.As)
		}
	}
	if c.Format == summary.Settings || c.Format == summary.Dotenv || c.Format == summary.ChartPartials {
		bindings("set", c.Bindings)
	}
	for _, d := range c.Dependencies {
		line(d.Span, "needs %s %s development=%t", d.Name, d.Version, d.Development)
	}
	for _, w := range c.Workloads {
		line(w.Span, "workload %s image=%s build=%s:%s aliases=%s ports=%s %s %s", spelled(w.Name), spellKnown(w.Image),
			spellKnown(w.Context), spellKnown(w.Dockerfile), spellAll(w.Aliases, ","), spellAll(w.Ports, ","), w.BaseFile, w.BaseName)
		bindings("env", w.Env)
		bindings("link", w.Links)
		bindings("word", w.Command)
		inputs(w.Inputs)
	}
	for _, s := range c.Services {
		line(s.Span, "service %s external=%s ports=%s", spelled(s.Name), spellKnown(s.External), spellAll(s.Ports, ","))
		bindings("selects", s.Selector)
	}
	for _, b := range c.Bundles {
		line(b.Span, "bundle %s", spelled(b.Name))
		bindings("entry", b.Entries)
		inputs(b.Inputs)
		for _, file := range b.Files {
			out.WriteString(outline(&file.Config))
		}
	}
	for _, r := range c.Routes {
		line(r.Span, "route %s -> %s %s", r.Prefix, spelled(r.Target), r.Owner)
	}
	bindings("upstream", c.Upstreams)
	bindings("rpc", c.RPCs)
	return out.String()
}

func spelled(v summary.Value) string {
	switch v.Kind {
	case summary.Literal:
		return v.Text
	case summary.Concat:
		return spellAll(v.Parts, "")
	case summary.Fallback:
		return "(" + spellAll(v.Parts, " else ") + ")"
	case summary.OneOf:
		return "(" + spellAll(v.Parts, " or ") + ")"
	case summary.Variable:
		return "<env " + v.Text + ">"
	case summary.Property:
		return "<key " + v.Text + ">"
	case summary.Symbol:
		return "<" + v.Text + ">"
	}
	return "?"
}

func spellKnown(v summary.Value) string { return strings.TrimPrefix(spelled(v), "?") }

func spellAll(values []summary.Value, separator string) string {
	texts := make([]string, len(values))
	for i, v := range values {
		texts[i] = spelled(v)
	}
	return strings.Join(texts, separator)
}
