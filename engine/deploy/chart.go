package deploy

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/summary"
)

// A chart gives the references in a Helm chart's templates their values, for a
// release named as the chart.
type chart struct {
	name  string
	files []string
	// values has one entry for each values file that sets a key; overrides are
	// those of the chart above.
	values, overrides map[string][]located
	partials          map[string]located
}

func (s *state) readChart(folder string) *chart {
	c := &chart{
		name:   strings.ToLower(cmp.Or(s.config(path.Join(folder, "Chart.yaml")).Artifact, path.Base(folder))),
		files:  s.chartFiles(folder),
		values: map[string][]located{}, overrides: map[string][]located{}, partials: map[string]located{},
	}
	for _, file := range c.files {
		config := s.config(file)
		for _, b := range config.Bindings {
			if config.Format == summary.ChartPartials {
				c.partials[b.Key] = located{b, file}
			} else if config.Format == summary.ChartValues && !isForTests(file) {
				c.values[b.Key] = append(c.values[b.Key], located{b, file})
			}
		}
	}
	if parent := path.Dir(path.Dir(folder)); parent != folder && s.files().charts[parent] {
		c.inherit(s, parent)
	}
	return c
}

func (s *state) chartFiles(folder string) []string {
	return without(s.files().under(folder), func(file string) bool { return s.files().unitOf(file) != folder })
}

func (c *chart) inherit(s *state, parent string) {
	for _, file := range s.files().inFolder[parent] {
		for _, b := range s.config(file).Bindings {
			if key, ok := strings.CutPrefix(b.Key, c.name+"."); ok || strings.HasPrefix(key, "global.") {
				c.overrides[key] = append(c.overrides[key], located{b, file})
			}
		}
	}
}

func (c *chart) refer(e *evaluation, ref summary.Value) []Setting {
	key, isValue := strings.CutPrefix(ref.Text, ".Values.")
	switch {
	case ref.Kind != summary.Symbol:
		return nil
	case ref.Text == ".Release.Name" || ref.Text == ".Chart.Name":
		return []Setting{{Text: c.name}}
	case ref.Text == ".Release.Namespace":
		return []Setting{{Text: "default"}}
	case !isValue:
		return e.value(c.partials[ref.Text].Value, c.refer)
	}
	sources := c.overrides[key]
	if len(sources) == 0 {
		sources = c.values[key]
	}
	var found []Setting
	for _, b := range sources {
		found = append(found, through(e.value(b.Value, c.refer), step(b.file, b.Span, "sets "+b.Key))...)
	}
	return preferRemote(found)
}

// section lists the values below a reference such as .Values.env, under the rest of their keys.
func (c *chart) section(ref string) (found []located) {
	prefix := strings.TrimPrefix(ref, ".Values.") + "."
	for _, key := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(sortedKeys(c.overrides), sortedKeys(c.values))))) {
		sources := c.overrides[key]
		if len(sources) == 0 {
			sources = c.values[key]
		}
		for _, b := range sources {
			if rest, ok := strings.CutPrefix(key, prefix); ok {
				b.Key = rest
				found = append(found, b)
			}
		}
	}
	return found
}
