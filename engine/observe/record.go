package observe

import (
	"cmp"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/inventory"
	"github.com/plumbgate/plumbgate/engine/mask"
	"github.com/plumbgate/plumbgate/engine/tree"
)

// record finishes the snapshot: the evidence at each site, the changes, and
// what could not be read.
func (o *observation) record() {
	s, cited := o.snapshot, map[string]bool{}
	o.base.fetch(s.Base)
	o.head.fetch(s.Head)
	s.Base = withEvidence(mask.Facts(s.Base, o.base.text), locate)
	s.Head = withEvidence(mask.Facts(s.Head, o.head.text), func(site fact.Site) fact.Site {
		cited[site.Path] = true
		return o.asAuthored(locate(site))
	})
	for _, c := range o.changes {
		if cited[c.Path] && c.BaseBlob != "" {
			c.Added = o.addedLines(c.Path)
		}
		isUnowned := c.Role == fact.Source && !c.Deleted() && o.files.Owner(c.Path) == ""
		c.Reached = isUnowned && o.isRunByNodes(c.Path)
		if c.fault != "" {
			s.Unread = append(s.Unread, fact.Unread{Path: c.Path, Blob: c.HeadBlob, Cause: c.fault})
		}
		if c.fault != "" || isUnowned && !c.Reached {
			s.Head.Openings = append(s.Head.Openings, mask.Opening(c.Path, o.head.text(c.Path))...)
		}
		s.Changes = append(s.Changes, c.Change)
	}
	for repo, cause := range o.outside.unavailable {
		if len(o.changedPaths()) > 0 || o.Scope != Change {
			s.Unread = append(s.Unread, fact.Unread{Repo: repo, Cause: cause.Error()})
		}
	}
	slices.SortStableFunc(s.Unread, func(a, b fact.Unread) int { return cmp.Compare(a.Repo+a.Path, b.Repo+b.Path) })
	slices.SortStableFunc(s.Skipped, func(a, b fact.Skipped) int { return cmp.Compare(a.Path, b.Path) })
	s.Inputs = o.outside.inputs()
}

// fetch reads, in one round trip, the files that a side's facts are quoted from.
func (s *side) fetch(facts fact.Side) {
	var paths []string
	withEvidence(facts, func(site fact.Site) fact.Site {
		paths = append(paths, site.Path)
		return site
	})
	if slices.Sort(paths); len(paths) > 0 {
		s.reader.Fetch(slices.Compact(paths))
	}
}

func (o *observation) hunks(name string) []tree.Hunk {
	return tree.Hunks(bareLines(o.base.text(name)), bareLines(o.head.text(name)))
}

// withEvidence completes the sites of a side's facts, and leaves its policy as it is.
func withEvidence(side fact.Side, complete func(fact.Site) fact.Site) fact.Side {
	policy := side.Policy
	side.Policy = nil
	side = side.MapSites(complete)
	side.Policy = policy
	return side
}

// locate names the repository of a site that lies in another.
func locate(site fact.Site) fact.Site {
	if repo, inside := inventory.Unmount(site.Path); repo != "" {
		site.Repo, site.Path = repo, inside
	}
	return site
}

// asAuthored moves a site in a merged file to the lines that its author knows.
func (o *observation) asAuthored(site fact.Site) fact.Site {
	if hunks := o.Merged[site.Path]; site.Repo == "" && site.Line > 0 {
		site.Line = tree.Follow(hunks, site.Line)
		if site.EndLine > 0 {
			site.EndLine = tree.Follow(hunks, site.EndLine)
		}
	}
	return site
}

func (o *observation) addedLines(name string) []fact.Hunk {
	var added []fact.Hunk
	for _, h := range o.hunks(name) {
		if h.ReplEnd > h.ReplStart {
			lines := o.asAuthored(fact.Site{Path: name, Line: h.ReplStart + 1, EndLine: h.ReplEnd})
			hunk := fact.Hunk{Lines: fact.Lines{From: lines.Line, To: lines.EndLine}}
			if h.End > h.Start {
				hunk.Replaces = fact.Lines{From: h.Start + 1, To: h.End}
			}
			added = append(added, hunk)
		}
	}
	return added
}

// bareLines are a text's lines without indentation or line ends, which nobody counts as edits.
func bareLines(text []byte) []string {
	lines := tree.Lines(text)
	for i, line := range lines {
		lines[i] = strings.TrimSpace(line)
	}
	return lines
}
