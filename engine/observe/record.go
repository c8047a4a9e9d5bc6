package observe

import (
	"cmp"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/mask"
	"github.com/plumbgate/plumbgate/engine/tree"
)

// record finishes the snapshot: the evidence at each site, the changes, and
// what could not be read.
func (o *observation) record() {
	s, cited := o.snapshot, map[string]bool{}
	s.Base = withEvidence(mask.Facts(s.Base, o.base.textOf), locate)
	s.Head = withEvidence(mask.Facts(s.Head, o.head.textOf), func(site fact.Site) fact.Site {
		cited[site.Path] = true
		return o.asAuthored(locate(site))
	})
	for _, c := range o.changes {
		recorded := fact.Change{Path: c.head.path, Role: c.latest().role, BaseBlob: c.base.id(), HeadBlob: c.head.id()}
		if cited[recorded.Path] && c.base.exists() {
			recorded.Added = o.addedLines(c)
		}
		s.Changes = append(s.Changes, recorded)
		if cause := c.head.unread(); cause != nil && recorded.Role != fact.PolicyFile {
			o.cannotJudge(c.head, cause)
		}
		if c.head.unread() != nil || c.head.role == fact.Source && c.head.node() == "" {
			s.Head.Openings = append(s.Head.Openings, mask.Opening(c.head.path, c.head.text)...)
		}
	}
	for repo, cause := range o.unavailable.Range {
		s.Unread = append(s.Unread, fact.Unread{Repo: repo.(string), Cause: cause.(error).Error()})
	}
	slices.SortStableFunc(s.Unread, func(a, b fact.Unread) int { return cmp.Compare(a.Repo+a.Path, b.Repo+b.Path) })
	slices.SortStableFunc(s.Skipped, func(a, b fact.Skipped) int { return cmp.Compare(a.Path, b.Path) })
	s.Inputs = o.outside.inputs()
}

// textOf returns a file's text, to quote from.
func (s *side) textOf(path string) []byte {
	f := s.file(path)
	s.load(f)
	return f.text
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
	if repo, inside := mounted(site.Path); repo != "" {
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

func (o *observation) addedLines(c change) []fact.Hunk {
	var added []fact.Hunk
	for _, h := range tree.Hunks(bareLines(c.base.text), bareLines(c.head.text)) {
		if h.ReplEnd > h.ReplStart {
			lines := o.asAuthored(fact.Site{Path: c.head.path, Line: h.ReplStart + 1, EndLine: h.ReplEnd})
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
