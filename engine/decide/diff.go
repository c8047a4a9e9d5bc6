package decide

import (
	"slices"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/rules"
)

// A diff is the changed files, by path.
type diff map[string]fact.Change

func newDiff(changes []fact.Change) diff {
	d := make(diff, len(changes))
	for _, change := range changes {
		d[change.Path] = change
	}
	return d
}

func (d diff) oneSided(path string) bool {
	change, ok := d[path]
	return ok && (change.BaseBlob == "" || change.HeadBlob == "")
}

// A proximity says how near a place is to what the change wrote.
type proximity int

const (
	elsewhere proximity = iota
	inChangedFile
	onChangedLine
)

func (d diff) proximity(site fact.Site) proximity {
	change, ok := d[site.Path]
	switch {
	case !ok || site.Repo != "":
		return elsewhere
	case change.BaseBlob == "" || slices.ContainsFunc(change.Added, func(h fact.Hunk) bool { return overlaps(h.Lines, site) }):
		return onChangedLine
	}
	return inChangedFile
}

func overlaps(lines fact.Lines, site fact.Site) bool {
	return lines.From <= max(site.Line, site.EndLine) && site.Line <= lines.To
}

// hunkAt numbers, from 1, the hunk that writes a site of the head or replaces one of the base.
func (d diff) hunkAt(site fact.Site, inBase bool) int {
	return 1 + slices.IndexFunc(d[site.Path].Added, func(h fact.Hunk) bool {
		if inBase {
			return overlaps(h.Replaces, site)
		}
		return overlaps(h.Lines, site)
	})
}

// locate returns the place of a violation that is closest to the change: its
// own site or, failing that, the first such step of its trace.
func (d diff) locate(v rules.Violation) fact.Site {
	best := v.Site
	for _, step := range v.Trace {
		if d.proximity(step.Site) > d.proximity(best) {
			best = step.Site
		}
	}
	return best
}

func (d diff) wrote(v rules.Violation) bool { return d.proximity(d.locate(v)) == onChangedLine }
