package report

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/app/server/rollup"
)

func (r *Report) controls(_ context.Context, emit emitter) error {
	for _, operation := range r.operations() {
		events := []int64{}
		for _, coverage := range operation.Repos[:min(len(operation.Repos), maxListed)] {
			events = append(events, coverage.Spans[len(coverage.Spans)-1].Seq)
		}
		slices.Sort(events)
		line := Line{Subject: operation.ID, Outcome: string(operation.Continuity()), Events: events, clauses: operation.Clauses}
		line.Detail = strings.Join(present([]string{operation.Description, continuities(operation), tallied(operation.Tally)}), "\n")
		if err := emit(line); err != nil {
			return err
		}
	}
	return nil
}

// continuities is as in "Interrupted in acme/shop. Enforcing throughout in acme/billing." The worst
// come first, each with a list of its own, so that a long list never cuts off a gap.
func continuities(operation *rollup.Operation) string {
	repos := map[rollup.Continuity][]string{}
	for _, coverage := range operation.Repos {
		continuity := coverage.Continuity()
		repos[continuity] = append(repos[continuity], coverage.Repo.Name)
	}
	var sentences []string
	for _, continuity := range rollup.Continuities() {
		if names := repos[continuity]; names != nil {
			sentences = append(sentences, fmt.Sprintf("%s in %s.", capitalised(string(continuity)), listed(names, ", ")))
		}
	}
	return strings.Join(sentences, " ")
}

// tallied is as in "Changes evaluated: 40. Tripped: 3 (2 fixed, 1 bypassed)."
func tallied(t rollup.Tally) string {
	var outcomes []string
	for _, outcome := range slices.Backward(rollup.Outcomes()) {
		if count := t.Of(outcome); count > 0 {
			outcomes = append(outcomes, fmt.Sprint(count, " ", outcome))
		}
	}
	text := fmt.Sprintf("Changes evaluated: %d. Tripped: %d", t.Evaluated, t.Tripped)
	if outcomes != nil {
		text += " (" + strings.Join(outcomes, ", ") + ")"
	}
	if t.Unjudged > 0 {
		text += fmt.Sprintf(". Landed with no verdict: %d", t.Unjudged)
	}
	return text + "."
}

// controlGaps makes one line of the controls that share a gap.
func (r *Report) controlGaps(_ context.Context, emit emitter) error {
	type gap struct {
		repo *rollup.Repo
		rollup.Span
	}
	var gaps []gap
	controls := map[gap][]string{}
	for _, operation := range r.operations() {
		for _, coverage := range operation.Repos {
			for _, span := range coverage.Spans {
				if g := (gap{coverage.Repo, span}); span.Status != rollup.Enforcing {
					if controls[g] = append(controls[g], operation.ID); len(controls[g]) == 1 {
						gaps = append(gaps, g)
					}
				}
			}
		}
	}
	slices.SortStableFunc(gaps, func(a, b gap) int { return cmp.Or(b.From.Compare(a.From), cmp.Compare(a.repo.Name, b.repo.Name)) })
	for _, g := range gaps {
		line := Line{Time: g.From, Repo: g.repo.Name, Subject: "Until " + moment(g.To), Outcome: string(g.Status), Events: []int64{g.Seq}}
		if line.Detail = listed(controls[g], ", "); g.Status == rollup.Unrecorded {
			line.Detail, line.Events = "The ledger's record of this repository begins then.", []int64{}
		}
		if err := emit(line); err != nil {
			return err
		}
	}
	return nil
}

// eachPolicy shows see the first of each run of regimes with one policy.
func (r *Report) eachPolicy(see func(*rollup.Repo, rollup.Regime) error) error {
	for _, repo := range r.Rollup.Repos() {
		regimes := slices.CompactFunc(repo.During(r.Period), func(a, b rollup.Regime) bool { return a.Policy == b.Policy })
		for _, regime := range regimes {
			if regime.Policy == nil {
				continue
			}
			if err := see(repo, regime); err != nil {
				return err
			}
		}
	}
	return nil
}

func regimeLine(repo *rollup.Repo, regime rollup.Regime, subject, detail, outcome string) Line {
	return Line{Time: regime.Since, Repo: repo.Name, Subject: subject, Detail: detail, Outcome: outcome, Events: []int64{regime.Seq}}
}

// nodes repeats a node only when what it says of it changes.
func (r *Report) nodes(_ context.Context, emit emitter) error {
	type place struct {
		repo int64
		node string
	}
	said := map[place]string{}
	return r.eachPolicy(func(repo *rollup.Repo, regime rollup.Regime) error {
		return emit.all(slices.DeleteFunc(nodeLines(repo, regime), func(line Line) bool {
			at, says := place{repo.ID, line.Subject}, line.Detail+line.Outcome
			isRepeat := said[at] == says
			said[at] = says
			return isRepeat
		}))
	})
}

func nodeLines(repo *rollup.Repo, regime rollup.Regime) (lines []Line) {
	for _, node := range regime.Policy.Nodes {
		if len(node.Controls) == 0 {
			lines = append(lines, regimeLine(repo, regime, node.ID, "Only the built-in rules apply to it.", "no controls"))
			continue
		}
		outcome := string(regime.StatusOf(node.Controls[0]))
		if slices.ContainsFunc(node.Controls, func(id string) bool { return regime.StatusOf(id) == rollup.Enforcing }) {
			outcome = "covered"
		}
		lines = append(lines, regimeLine(repo, regime, node.ID, "Controls: "+listed(node.Controls, ", ")+".", outcome))
	}
	if others := regime.Policy.Others; len(others) > 0 {
		lines = append(lines, regimeLine(repo, regime, "Nodes with no code here", listed(others, ", ")+". Calls to them are judged.", ""))
	}
	return lines
}

func (r *Report) waivers(_ context.Context, emit emitter) error {
	for _, w := range r.Rollup.Waivers(r.Period) {
		detail := fmt.Sprintf("For %s, until %s: %s", cmp.Or(distinct([]string{w.Node, w.Path}), "everything"), w.Expires, w.Reason)
		if err := emit(regimeLine(w.In, w.Regime, w.Rule, detail, "waived")); err != nil {
			return err
		}
	}
	return nil
}
