package decide_test

import (
	"encoding/json"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/plumbgate/plumbgate/engine/decide"
	"github.com/plumbgate/plumbgate/engine/fact"
)

// forEachVector gives a test its own copy of each snapshot, with its verdict.
func forEachVector(t *testing.T, test func(name string, s *fact.Snapshot, v fact.Verdict)) {
	for _, v := range readVectors(t) {
		test(v.name, v.snapshot, decide.Decide(v.snapshot))
	}
}

func fingerprints(v fact.Verdict) []string {
	var prints []string
	for _, f := range v.Findings {
		prints = append(prints, f.Fingerprint)
	}
	slices.Sort(prints)
	return prints
}

func TestDecideLeavesTheSnapshotAlone(t *testing.T) {
	for _, v := range readVectors(t) {
		before, _ := json.Marshal(v.snapshot)
		decide.Decide(v.snapshot)
		if after, _ := json.Marshal(v.snapshot); string(before) != string(after) {
			t.Errorf("%s: the snapshot changed", v.name)
		}
	}
}

func TestDecideOnlyCopiesExcerpts(t *testing.T) {
	erase := func(fact.Excerpt) fact.Excerpt { return "erased" }
	forEachVector(t, func(name string, s *fact.Snapshot, v fact.Verdict) {
		if diff := cmp.Diff(v.MapExcerpts(erase), decide.Decide(s.MapExcerpts(erase))); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
		if diff := cmp.Diff(v, decide.Decide(s)); diff != "" {
			t.Errorf("%s: mapping changed the original: %s", name, diff)
		}
	})
}

func shuffle[T any](random *rand.Rand, list []T) {
	random.Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
}

func TestTheOrderOfFactsIsNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	forEachVector(t, func(name string, s *fact.Snapshot, v fact.Verdict) {
		for range 5 {
			for _, side := range []*fact.Side{&s.Base, &s.Head} {
				shuffle(random, side.Endpoints)
				shuffle(random, side.Logged)
				shuffle(random, side.Uses)
				shuffle(random, side.Imports)
				shuffle(random, side.Accesses)
				shuffle(random, side.Sent)
				shuffle(random, side.Stored)
				shuffle(random, side.Misconfigured)
			}
			if diff := cmp.Diff(v, decide.Decide(s)); diff != "" {
				t.Fatalf("%s: %s", name, diff)
			}
		}
	})
}

func TestFingerprintsAreUniqueAndSurviveMovedLines(t *testing.T) {
	forEachVector(t, func(name string, s *fact.Snapshot, v fact.Verdict) {
		want := fingerprints(v)
		if len(slices.Compact(slices.Clone(want))) != len(want) {
			t.Errorf("%s: a fingerprint repeats", name)
		}
		s.Head = s.Head.MapSites(func(site fact.Site) fact.Site {
			site.Line, site.EndLine = site.Line+100, site.EndLine+100
			return site
		})
		for _, change := range s.Changes {
			for i, lines := range change.Added {
				change.Added[i].Lines = fact.Lines{From: lines.From + 100, To: lines.To + 100}
			}
		}
		if got := fingerprints(decide.Decide(s)); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
	})
}

// Observe may read more or less of the unchanged code, alike on both sides.
func TestAWiderRegionChangesNothing(t *testing.T) {
	forEachVector(t, func(name string, s *fact.Snapshot, v fact.Verdict) {
		if s.Standing || len(s.Head.Searched) > 0 {
			return
		}
		old := s.Head.MapSites(func(site fact.Site) fact.Site {
			site.Path += ".old"
			return site
		})
		for _, side := range []*fact.Side{&s.Base, &s.Head} {
			side.Endpoints, side.Logged = slices.Concat(old.Endpoints, side.Endpoints), slices.Concat(old.Logged, side.Logged)
			side.Accesses, side.Misconfigured = slices.Concat(old.Accesses, side.Accesses), slices.Concat(old.Misconfigured, side.Misconfigured)
			side.Sent, side.Stored = slices.Concat(old.Sent, side.Sent), slices.Concat(old.Stored, side.Stored)
		}
		if diff := cmp.Diff(v, decide.Decide(s)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	})
}

// An acceptance is keyed on fingerprints, and must cover no later content.
func TestFingerprintsOfWholeFilesFollowTheirContent(t *testing.T) {
	forEachVector(t, func(name string, s *fact.Snapshot, v fact.Verdict) {
		for i := range s.Changes {
			if !s.Changes[i].Deleted() {
				s.Changes[i].HeadBlob += "'"
			}
		}
		for i := range s.Unread {
			s.Unread[i].Blob += "'"
		}
		if s.Head.Policy != nil {
			for i := range s.Head.Policy.Documents {
				s.Head.Policy.Documents[i].Digest += "'"
			}
		}
		later := fingerprints(decide.Decide(s))
		for _, f := range v.Findings {
			follows := f.RuleID == "AR-MAP-001" || f.RuleID == "AR-INPUT-001" || f.RuleID == "AR-POLICY-001"
			deleted := slices.ContainsFunc(s.Changes, func(c fact.Change) bool { return c.Path == f.Path && c.Deleted() })
			if follows && !deleted && slices.Contains(later, f.Fingerprint) {
				t.Errorf("%s: %s keeps its fingerprint", name, f.RuleID)
			}
		}
	})
}

// The waiver that a refusal suggests must be one that works.
func TestAWaiverAtAFindingsPathLiftsIt(t *testing.T) {
	forEachVector(t, func(name string, s *fact.Snapshot, v fact.Verdict) {
		for _, f := range v.Findings {
			if (f.Severity == fact.Error) != (f.SuggestedWaiver != "") {
				t.Errorf("%s: a %s with the waiver %q", name, f.Severity, f.SuggestedWaiver)
			}
			s.Base.Policy.Waivers = append(s.Base.Policy.Waivers, fact.Waiver{Rule: f.RuleID, Path: f.Path, Reason: "Urgent", Expires: s.Date})
		}
		if decide.Decide(s).Decision == fact.Refused {
			t.Errorf("%s is still refused", name)
		}
	})
}
