package deploy

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"sync"

	"github.com/plumbgate/plumbgate/engine/address"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/index"
	"github.com/plumbgate/plumbgate/engine/manifest"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// An assignment is a variable beside a node's address, in the file of a tool that has no
// reader here, such as Nomad, systemd or Ansible. Only the text is seen, so it is a guess.
type assignment struct {
	// Receiver is the node that owns the file, or else the last one that its path or text named.
	Receiver, Variable, Address string
	Line                        int
}

// assignmentPattern fits NAME=x, "NAME": "x", and a NAME with its value: x nearby.
var assignmentPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\b([A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+)(?:["']?[ \t]*[:=]|[^=]{0,80}?\bvalue["']?[ \t]*[:=])[ \t]*["']?([a-z][^\s"',;]*)`)
})

// mayAssign picks the files that may start a program.
func (d *Deployment) mayAssign(paths []string) []string {
	return without(paths, func(name string) bool {
		file := d.graph.Of(name)
		isConfig := file.Role == fact.Manifest && (!manifest.IsData(name) || path.Base(name) == "app.json")
		isInUse := file.Ignored == "" && !isExample(name) && !isForTests(name)
		return !isInUse || !isConfig && !spell.Among(" .tf .sh ", path.Ext(name))
	})
}

func (s *state) assignmentsIn(file string) (found []assignment) {
	const longestLine = 1000
	receiver, number := s.lastNamed([]byte(file), ""), 0
	var previous []byte
	for line := range bytes.Lines(s.r.Text(file)) {
		number++
		if len(line) <= longestLine && s.lastNamed(line, "") != "" {
			var assigned []assignment
			assigned, receiver = s.assignmentsOn(previous, line, receiver)
			for _, a := range assigned {
				a.Line = number
				if owner := s.Owner(file); owner != "" && s.d.hasCode.Ask(s.r, owner) {
					a.Receiver = owner
				}
				found = append(found, a)
			}
		}
		previous = line
	}
	if len(found) == 0 || hasReader(s.config(file).Format) {
		return nil
	}
	return found
}

// assignmentsOn finds those whose value is on a line, and the node that was last named by its end, other than in them.
func (s *state) assignmentsOn(previous, line []byte, receiver string) (found []assignment, _ string) {
	text, rest := slices.Concat(previous, line), len(previous)
	for _, at := range assignmentPattern().FindAllSubmatchIndex(text, -1) {
		if at[4] < rest {
			continue
		}
		receiver, rest = s.lastNamed(text[rest:max(rest, at[0])], receiver), at[1]
		value := string(text[at[4]:at[5]])
		if slices.ContainsFunc(address.Parse(value), func(a address.Address) bool { return s.Named(a.Host) != "" }) {
			found = append(found, assignment{Receiver: receiver, Variable: string(text[at[2]:at[3]]), Address: value})
		}
	}
	return found, s.lastNamed(text[rest:], receiver)
}

// lastNamed is the last node whose name stands in a text, or else the one given.
func (s *state) lastNamed(text []byte, node string) string {
	for token := range nameTokens(text) {
		if nodes := s.denotedBy(string(token)); len(nodes) > 0 {
			node = nodes[0]
		}
	}
	return node
}

// hasReader reports a format in which it is known exactly who receives each variable.
func hasReader(format summary.Format) bool {
	return format != 0 && format != summary.Settings && format != summary.ChartValues
}

func assignmentLabel(node, variable string) index.Key { return index.KeyOf("assigns", node, variable) }

func assignmentLabels(_ string, all []assignment) (labels []index.Label) {
	for _, a := range all {
		labels = append(labels, index.Label{Key: assignmentLabel(a.Receiver, a.Variable)})
	}
	return labels
}

// Assigned guesses at the addresses of nodes that a variable has, where [Deployment.Variable] finds none.
func (d *Deployment) Assigned(r *index.Reader, node, variable string) (found []Setting) {
	for _, file := range d.assignments.Having(r, assignmentLabel(node, variable)) {
		for _, a := range d.assignments.Ask(r, file) {
			if a.Receiver == node && a.Variable == variable {
				found = append(found, Setting{a.Address, []fact.Step{step(file, summary.Span{Line: a.Line, EndLine: a.Line}, "seems to set "+variable)}})
			}
		}
	}
	return distinct(found)
}
