package deploy

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/plumbgate/plumbgate/engine/address"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/manifest"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// A program is a component with all that is set for it.
type program struct {
	*state
	component string
	workloads []*workload
	// entries are by folded key, and keys are those in the order of their finding.
	entries map[string][]*entry
	keys    []string

	// images are those that it runs or is built on.
	images []string
	routes []route
	// isProxy is set where it loads a proxy's own file, which names all that it connects to.
	isProxy bool
	// development are the routes of the server that developers run its pages on.
	development  []route
	upstreams    map[string][]located
	commands     []command
	dependencies []dependency
	loaded       map[string]bool

	received int
	// cut is the first place where a limit left settings unread.
	cut *fact.Step
	// bundling are the units that it takes ConfigMaps and Secrets from.
	bundling []*unit
	// envFiles are those that its workloads take variables from.
	envFiles []string

	tails func() map[string][]*entry
}

func (s *state) readProgram(component string) *program {
	p := &program{state: s, component: component, entries: map[string][]*entry{}, upstreams: map[string][]located{}, loaded: map[string]bool{}}
	p.tails = sync.OnceValue(p.indexTails)
	if component != "" {
		p.gather()
	}
	return p
}

func (p *program) gather() {
	for _, u := range p.unitsOf(p.component) {
		p.workloads = append(p.workloads, u.running[p.component]...)
		if u.cut != nil && len(u.running[p.component]) > 0 {
			p.cutOff(*u.cut, "is wired in more steps than the limit")
		}
		p.routes = append(p.routes, u.tables[p.component]...)
	}
	p.takeIngresses()
	own := slices.DeleteFunc(slices.Concat(p.files().owned[p.component], p.files().served[p.component], p.files().namesakes[p.component]),
		func(file string) bool { return !isInUse(file) })
	p.r.Prepare(own)
	for _, w := range p.workloads {
		p.receive(w)
	}
	p.receiveFunctions()
	p.shareEnvironment()
	for _, file := range own {
		if !p.isForOthers(file) {
			p.load(file, true)
		}
	}
	p.loadServed()
	p.loadShared()
	p.loadLibraries()
}

// isForOthers reports a file in the component's folder that others are given
// instead: one that they mount, or that it serves to all as a config server.
func (p *program) isForOthers(file string) bool {
	if p.files().serving[path.Dir(file)] && !strings.HasSuffix(path.Dir(file), "resources") && p.Owner(file) == p.component {
		return true
	}
	given := without(p.composeInputs()[file], func(component string) bool { return component == "" })
	return len(given) > 0 && !slices.Contains(given, p.component)
}

// load takes in a file that the program has on its disk.
func (p *program) load(file string, own bool) {
	if !p.loaded[file] {
		p.loaded[file] = true
		p.take(p.config(file), entry{own: own, symbols: unset}, file)
		if parsed := p.r.File(file); parsed != nil && parsed.Fault != "" && manifest.IsData(file) {
			p.cutOff(step(file, summary.Span{Line: 1, EndLine: 1}, ""), "cannot be read: "+parsed.Fault)
		}
	}
}

// take adds what a file sets. Like has what its entries have in common.
func (p *program) take(config *summary.Config, like entry, file string) {
	if like.tier = packaged; config.Format == summary.Dotenv || config.Format == summary.Launch {
		like.tier = local
	}
	switch config.Format {
	case summary.Settings, summary.Dotenv:
		if spell.Stem(file) == "custom-environment-variables" {
			like.tier = local
			p.set(namedVariables(config.Bindings), like, file)
			break
		}
		like.variable = config.Format == summary.Dotenv
		p.set(config.Bindings, like, file)
	case summary.Launch:
		like.variable = true
		for _, w := range config.Workloads {
			p.set(w.Env, like, file)
		}
	case summary.Dockerfile:
		p.image(file, &config.Workloads[0])
	case summary.Proxy:
		p.isProxy = true
		p.takeRoutes(config, like, file)
	}
	for _, r := range config.DevelopmentRoutes {
		p.development = append(p.development, route{r, unset, file})
	}
	for _, d := range config.Dependencies {
		if !d.Development {
			p.dependencies = append(p.dependencies, dependency{Dependency: d, file: file})
		}
	}
}

// namedVariables reads node-config's table of the variable that overrides each key.
func namedVariables(table []summary.Binding) (bindings []summary.Binding) {
	for _, b := range table {
		if !strings.HasSuffix(b.Key, ".__format") {
			b.Key, b.Value.Kind = strings.TrimSuffix(b.Key, ".__name"), summary.Variable
			bindings = append(bindings, b)
		}
	}
	return bindings
}

func (p *program) takeRoutes(config *summary.Config, like entry, file string) {
	for _, r := range config.Routes {
		p.routes = append(p.routes, route{r, like.symbols, file})
	}
	for _, b := range config.Upstreams {
		name := strings.ToLower(b.Key)
		p.upstreams[name] = append(p.upstreams[name], located{b, file})
	}
}

func (p *program) set(bindings []summary.Binding, like entry, file string) {
	for _, b := range bindings {
		section, _, nested := strings.Cut(b.Key, ".")
		if isForTests(b.Profile) && !strings.ContainsAny(b.Profile, "!,|") || nested && section == "test" {
			continue
		}
		like.profiled = b.Profile != "" || isProfileFile(file)
		p.add(like.from(b, file))
	}
}

// from makes the entry for a binding, whose step comes before those of like.
func (like entry) from(b summary.Binding, file string) *entry {
	like.key, like.value = b.Key, b.Value
	like.trace = slices.Insert(slices.Clone(like.trace), 0, step(file, b.Span, "sets "+b.Key))
	return &like
}

func (p *program) add(e *entry) {
	if len(e.key) > maxKey {
		if address.Shows(plain(e.value, e.symbols)) {
			p.cutOff(e.trace[0], fmt.Sprintf("has a key of more than %d bytes", maxKey))
		}
		return
	}
	if e.value.Kind != summary.Literal && !p.afford(referenceCost, e.trace[0]) {
		return
	}
	key := spell.Fold(e.key)
	if p.entries[key] == nil {
		p.keys = append(p.keys, key)
	}
	p.entries[key] = append(p.entries[key], e)
}
