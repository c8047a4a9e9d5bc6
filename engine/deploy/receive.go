package deploy

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// receive adds what one workload gives the program. Within it, a later value
// of a variable replaces an earlier one.
func (p *program) receive(w *workload) {
	if w.Container == "" || len(p.Policy.Roots(p.component)) == 0 {
		p.images = append(p.images, w.image)
	}
	env := map[string]*entry{}
	p.environment(w, env, 0)
	for _, name := range sortedKeys(env) {
		p.add(env[name])
		p.systemProperties(env[name])
	}
	if len(w.Command) > 0 {
		p.run(command{w.Command, w.unit.symbols, w.file, deployed})
	}
	if w.dockerfile != "" {
		p.load(w.dockerfile, true)
	}
}

func (p *program) environment(w *workload, env map[string]*entry, depth int) {
	for _, base := range p.bases(w) {
		p.bundling = append(p.bundling, base.unit)
		if depth >= maxBases {
			p.cutOff(step(w.file, w.Span, ""), fmt.Sprintf("extends more than %d workloads in a row", maxBases))
		} else if p.afford(len(base.Env)+len(base.Inputs), step(w.file, w.Span, "")) {
			p.environment(base, env, depth+1)
		}
	}
	for _, input := range w.Inputs {
		for _, e := range p.input(w, input) {
			env[e.key] = e
		}
	}
	like := entry{tier: deployed, variable: true, own: true, symbols: w.unit.symbols}
	for _, b := range w.Env {
		if b.Key = p.variableAt(b.Key); b.Key != "" {
			env[b.Key] = like.from(b, w.file)
		}
	}
}

// bases are the workloads whose description one takes over.
func (s *state) bases(w *workload) []*workload {
	if w.BaseFile == "" && w.BaseName == "" {
		return nil
	}
	u := w.unit
	if w.BaseFile != "" {
		u = s.unit(path.Join(path.Dir(w.file), w.BaseFile))
	}
	candidates := u.workloads
	if w.BaseName != "" {
		candidates = u.called[strings.ToLower(w.BaseName)]
	}
	return candidates[:min(len(candidates), 1)]
}

// variableAt names the variable that a JSON patch gives only the position of.
func (p *program) variableAt(key string) string {
	if !strings.HasPrefix(key, "[") {
		return key
	}
	i, err := strconv.Atoi(strings.Trim(key, "[]"))
	for _, w := range p.workloads {
		if err == nil && w.image != "" && i >= 0 && i < len(w.Env) {
			return w.Env[i].Key
		}
	}
	return ""
}

// input loads the files that an input mounts, or returns the variables it gives.
func (p *program) input(w *workload, input summary.Input) []*entry {
	if name := plain(input.Path, w.unit.symbols); name != "" {
		return p.inputFile(path.Join(path.Dir(w.file), name), input, entry{trace: []fact.Step{step(w.file, input.Span, "loads "+path.Base(name))}})
	}
	name := w.unit.name(input.Bundle)
	like := entry{own: input.Key != "" || p.takesAlone(name, w.unit), trace: []fact.Step{step(w.file, input.Span, "takes settings from "+name)}}
	var entries []*entry
	for _, b := range p.bundlesNamed(name, w.unit) {
		if b = b.narrowed(input.Key); p.afford(b.size(), like.trace[0]) {
			entries = append(entries, p.unpack(b, input.Mounted, like)...)
		}
	}
	entries = slices.DeleteFunc(entries, func(e *entry) bool { return input.Key != "" && e.key != input.Key })
	for _, e := range entries {
		if e.key = input.As + e.key; input.Key != "" {
			e.key = input.As
		}
	}
	return p.alternatives(entries)
}

// alternatives keeps every value of a variable that several bundles of one
// name set, as the overlays for different clusters do.
func (p *program) alternatives(entries []*entry) []*entry {
	seen := map[string]bool{}
	return slices.DeleteFunc(entries, func(e *entry) bool {
		repeated := seen[e.key]
		if seen[e.key] = true; repeated {
			p.add(e)
		}
		return repeated
	})
}

func (p *program) inputFile(name string, input summary.Input, like entry) []*entry {
	if input.Mounted {
		p.mount(name, input)
	}
	if input.Mounted || p.received > maxReceived {
		return nil
	}
	like.tier, like.variable, like.own, like.symbols = deployed, true, p.isAlone(name), unset
	variables := p.dotenv(name)
	// Its name may say nothing, or the wrong thing.
	if p.exists(name) && p.config(name).Format != summary.Dotenv {
		variables = nil
		for _, b := range p.given(name, input).Bindings {
			variables = append(variables, located{b, name})
		}
	}
	var entries []*entry
	for _, b := range variables {
		entries = append(entries, like.from(b.Binding, b.file))
	}
	p.envFiles = append(p.envFiles, name)
	p.afford(len(entries), like.trace[0])
	return entries
}
