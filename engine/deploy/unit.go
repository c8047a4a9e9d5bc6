package deploy

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// A unit is what is deployed together and refers to itself by name: one file,
// a Helm chart, or an Aspire app host.
type unit struct {
	symbols resolveFunc
	// chart is the name of a chart, which the names of its parts start with.
	chart string
	// folder is what the paths of its bundles start from.
	folder string
	// files are those that it is read from, and values has a chart's.
	files  []string
	values *chart
	// cut is the first place where a limit left some of it unread.
	cut       *fact.Step
	workloads []*workload
	// running and called have its workloads by component and by host name.
	running, called map[string][]*workload
	services        map[string][]service
	bundles         map[string][]bundle
	// routes are those of its ingresses, and tables those of its proxies, by component.
	routes []route
	tables map[string][]route
	// fronting has the names of its Services by the component that each is a host of.
	fronting map[string][]string
	// labelled has its workloads by each label, as key=value.
	labelled map[string][]*workload
}

// A workload is a summary's, with its names worked out.
type workload struct {
	*summary.Workload
	unit                       *unit
	file                       string
	names                      []string
	image, context, dockerfile string
	labels                     map[string]string
	component                  string
	// hasCode is set where its code is in the repository, whether or not a node owns it.
	hasCode bool
}

type service struct {
	*summary.Service
	selector map[string]string
	unit     *unit
	file     string
}

type bundle struct {
	*summary.Bundle
	unit *unit
	file string
}

type route struct {
	summary.Route
	symbols resolveFunc
	file    string
}

func newUnit(symbols resolveFunc) *unit {
	return &unit{
		symbols: symbols, running: map[string][]*workload{}, called: map[string][]*workload{},
		services: map[string][]service{}, bundles: map[string][]bundle{}, labelled: map[string][]*workload{},
		tables: map[string][]route{}, fronting: map[string][]string{},
	}
}

func (s *state) readUnit(key string) *unit {
	u, files := newUnit(unset), []string{key}
	if u.folder = path.Dir(key); s.files().charts[key] {
		c := s.readChart(key)
		u.symbols, u.chart, u.folder, u.values, files = c.refer, c.name, key, c, c.files
	} else {
		u.symbols = s.composeVariables(key)
	}
	u.files = append(slices.Clip(files), path.Join(u.folder, ".env"))
	for _, file := range files {
		if !isForTests(file) || !containsAny(file, "compose", "values") {
			u.add(file, s.config(file))
		}
	}
	for _, w := range u.workloads {
		w.component = s.identify(w)
		for key, value := range w.labels {
			u.labelled[key+"="+value] = append(u.labelled[key+"="+value], w)
		}
	}
	for _, name := range sortedKeys(u.services) {
		named := s.Named(name)
		u.fronting[named] = append(u.fronting[named], name)
		for _, w := range u.services[name][0].selectFrom(u) {
			w.component = cmp.Or(w.component, s.exactly(name))
		}
	}
	for _, w := range u.workloads {
		w.component = cmp.Or(w.component, s.identifyByCompany(w))
	}
	u.index()
	return u
}

func (u *unit) add(file string, config *summary.Config) {
	for i := range config.Workloads {
		u.workloads = append(u.workloads, u.describe(file, &config.Workloads[i]))
	}
	for i := range config.Services {
		name := u.name(config.Services[i].Name)
		u.services[name] = append(u.services[name], service{&config.Services[i], u.labels(config.Services[i].Selector), u, file})
	}
	for i := range config.Bundles {
		name := u.name(config.Bundles[i].Name)
		u.bundles[name] = append(u.bundles[name], bundle{&config.Bundles[i], u, file})
	}
	for _, r := range config.Routes {
		u.routes = append(u.routes, route{r, u.symbols, file})
	}
}

func (u *unit) index() {
	for _, w := range u.workloads {
		u.running[w.component] = append(u.running[w.component], w)
		for _, name := range w.names {
			u.called[name] = append(u.called[name], w)
		}
	}
}

func (u *unit) name(v summary.Value) string { return strings.ToLower(plain(v, u.symbols)) }

func (u *unit) describe(file string, from *summary.Workload) *workload {
	w := &workload{Workload: from, unit: u, file: file, image: imageName(plain(from.Image, u.symbols)), labels: u.labels(from.Labels)}
	w.context, w.dockerfile = buildPaths(file, from, u.symbols)
	for _, alias := range append([]summary.Value{from.Name}, from.Aliases...) {
		if name := u.name(alias); name != "" && !slices.Contains(w.names, name) {
			w.names = append(w.names, name)
		}
	}
	return w
}

func (u *unit) labels(bindings []summary.Binding) map[string]string {
	labels := make(map[string]string, len(bindings))
	for _, b := range bindings {
		labels[b.Key] = plain(b.Value, u.symbols)
	}
	return labels
}

// identifyByCompany names a workload by what it is deployed with: its chart,
// or the folder of a file that names no workload.
func (s *state) identifyByCompany(w *workload) string {
	u := w.unit
	if len(w.names) > 0 && u.chart != "" {
		if name, ok := strings.CutPrefix(w.names[0], u.chart+"-"); ok && s.exactly(name) != "" {
			return s.exactly(name)
		}
	}
	isNamedAsChart := u.chart != "" && len(w.names) > 0 && w.names[0] == u.chart
	isUnnamed := len(w.names) == 0 && w.Name.Kind == summary.Literal
	if isNamedAsChart || isUnnamed {
		return cmp.Or(s.exactly(u.chart), s.loosely(u.chart), s.Owner(w.file))
	}
	return ""
}

func (v service) selects(w *workload) bool {
	for key, wanted := range v.selector {
		if has, ok := w.labels[key]; !ok || has != wanted {
			return false
		}
	}
	return len(v.Selector) > 0
}
