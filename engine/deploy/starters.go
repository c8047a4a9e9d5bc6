package deploy

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/guess"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// isOff reports a framework that the program's settings or code switch off in every profile.
func (p *program) isOff(sign *catalog.Sign) bool {
	if sign == nil {
		return false
	}
	for key := range strings.FieldsSeq(sign.Switches) {
		if p.isAlways(key, func(text string) bool { return strings.EqualFold(text, "false") }) {
			return true
		}
	}
	return false
}

// isAlways reports a key whose values all pass a test, and that is not set for some profiles only.
func (p *program) isAlways(key string, test func(string) bool) bool {
	values := p.query().property(key)
	return len(values) > 0 && slices.ContainsFunc(p.entries[spell.Fold(key)], func(e *entry) bool { return !e.profiled }) &&
		!slices.ContainsFunc(values, func(s Setting) bool { return !test(s.Text) })
}

// excludes reports whether Spring Boot is told to leave out a framework's
// auto-configuration. Its keys then connect to nothing by themselves.
func (p *program) excludes(sign *catalog.Sign) bool {
	if sign == nil || sign.AutoConfiguration == "" {
		return false
	}
	isListed := func(list string) bool {
		return slices.ContainsFunc(strings.Split(list, ","), func(class string) bool {
			_, name := lastTwo(strings.TrimSpace(class))
			return name == sign.AutoConfiguration
		})
	}
	for _, key := range p.keys {
		if strings.HasPrefix(key, catalog.ExcludeKey) && p.isAlways(key, isListed) {
			return true
		}
	}
	return slices.ContainsFunc(p.MentioningIn(p.r, sign.AutoConfiguration, p.component), func(file string) bool {
		return p.Owns(p.component, file) && slices.ContainsFunc(p.d.uses.Ask(p.r, file), func(u use) bool { return u.Word == sign.AutoConfiguration })
	})
}

// unconfigured guesses where the libraries connect that need no setting: each
// starts with the program, and its address, which is set elsewhere, is its server's.
func (p *program) unconfigured(known []Connection) (found []Connection) {
	for i := range catalog.Starters {
		starter := &catalog.Starters[i]
		reason, depends := p.dependsOn(starter.Sign)
		isSet := func(key string) bool {
			return strings.Contains(key, starter.Topic) && slices.ContainsFunc(p.query().property(key), Setting.isRemote)
		}
		if !depends || p.isOff(starter.Framework) || p.excludes(starter.Framework) || slices.ContainsFunc(p.keys, isSet) {
			continue
		}
		server := p.serverOf(starter)
		isKnown := slices.ContainsFunc(known, func(c Connection) bool { return p.nodeIn(c.Address) == server })
		if server != "" && server != p.component && !isKnown {
			found = append(found, connection(Setting{"//" + server, []fact.Step{reason}}, starter.Client, "starter "+starter.Topic))
		}
	}
	return found
}

// serverOf is the one node that is built as a starter's server, or else named as it.
func (p *program) serverOf(starter *catalog.Starter) string {
	if starter.Server != nil {
		if built := p.d.builtWith.Ask(p.r, starter.Server.Dependencies); len(built) == 1 {
			return built[0]
		}
	}
	return guess.LikelyServer(p.Nodes(), p.component, starter.Products)
}

// nodesBuiltWith lists the nodes whose own JVM builds have one of some dependencies.
func (s *state) nodesBuiltWith(dependencies string) (nodes []string) {
	sign := &catalog.Sign{Dependencies: dependencies}
	for _, node := range s.Nodes() {
		for _, file := range s.files().owned[node] {
			if isJVMBuild(file) && slices.ContainsFunc(s.config(file).Dependencies, func(d summary.Dependency) bool { return sign.ShownBy(d.Name) }) {
				nodes = append(nodes, node)
			}
		}
	}
	return slices.Compact(nodes)
}
