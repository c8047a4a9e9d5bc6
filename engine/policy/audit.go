package policy

import (
	"cmp"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/calm"
	"github.com/plumbgate/plumbgate/engine/calm/document"
	"github.com/plumbgate/plumbgate/engine/fact"
)

// Audit is [Load] with a full validation, for judging a change to the policy.
// An error that takes nothing from the policy's meaning, such as the spelling of
// another CALM version, is only a warning here.
func Audit(src Source) (*fact.Policy, error) {
	l := load(src, thorough)
	l.audit()
	return l.result()
}

// Validate is [Load] with every check: as strict as the official CALM CLI, and
// reporting too what would make a rule pass by checking nothing.
func Validate(src Source) (*fact.Policy, error) {
	l := load(src, strict)
	l.audit()
	if len(l.policy.Nodes)+len(l.policy.Baseline) > 0 {
		l.checkCoverage()
		l.checkRepos()
	}
	return l.result()
}

// Resolver returns a function that finds the document that a URL stands for in a
// repository, and its path.
func Resolver(src Source) func(url string) (*document.Value, string, error) {
	l := newLoader(src, strict)
	origin := &document.Value{}
	l.files[origin] = &file{repo: l.home, root: origin}
	return func(url string) (*document.Value, string, error) {
		root, err := l.resolve(url, origin, fact.ControlDocument)
		if err = cmp.Or(l.err, err); err != nil {
			return nil, "", err
		}
		return root, l.fileOf(root).path, nil
	}
}

func (l *loader) audit() {
	v := calm.NewValidator(func(ref string, at *document.Value) (*document.Value, error) {
		return l.resolve(ref, at, fact.SchemaDocument)
	})
	v.Thorough = true
	for _, a := range l.architectures {
		if !a.nested {
			v.Document(a.file.root, nil)
		}
		if a.pattern == nil {
			continue
		}
		if pattern, err := l.resolve(a.pattern.Scalar(), a.pattern, fact.PatternDocument); err != nil {
			l.report(patternUnloadable, a.pattern, "the pattern cannot be loaded: %v", err)
		} else {
			v.Document(a.file.root, pattern)
		}
	}
	for _, p := range v.Problems {
		if !l.declaredElsewhere(p) {
			l.add(fact.Problem{
				Area: areaOf(p), Rule: p.Rule, Message: p.Message, Subject: subjectOf(p),
				Warning: p.Warning || p.Harmless && l.depth != strict, Site: l.site(p.At),
			})
		}
	}
	l.checkRuleNames()
	l.checkShadows()
}

// checkShadows reports a second config, which would come into force unseen if the
// first were removed.
func (l *loader) checkShadows() {
	for _, path := range configPaths {
		if f := l.read(l.home, path); f.exists() && l.list(f, fact.ConfigDocument) {
			l.reportAt(configShadowed, f.site(1), "%s is not read, because %s comes first", path, l.home.config.file.path)
		}
	}
}

// subjectOf drops list positions from a message, so that an old problem is not
// taken for a new one when an item is inserted above it.
func subjectOf(p calm.Problem) string {
	steps := slices.DeleteFunc(strings.Split(p.At.Path(), "/"), func(step string) bool { return strings.Trim(step, "0123456789") == "" })
	return strings.Replace(p.Message, p.At.Path(), strings.Join(steps, "/"), 1)
}

// declaredElsewhere reports whether a problem is a reference to a node that another of
// the policy's architectures declares.
func (l *loader) declaredElsewhere(p calm.Problem) bool {
	i, known := l.nodes[p.At.Text]
	inOtherFile := known && siteName(l.policy.Nodes[i].Site) != siteName(l.site(p.At))
	declared := inOtherFile || l.isCentralNode(p.At.Text)
	return declared && strings.HasSuffix(p.Rule, "existing-nodes-in-architecture") && l.isEnforced(p.At)
}

func (l *loader) isEnforced(v *document.Value) bool {
	return slices.ContainsFunc(l.architectures, func(a *architecture) bool { return a.file == l.fileOf(v) })
}

func areaOf(p calm.Problem) fact.Area {
	switch {
	case p.Pattern:
		return fact.InPattern
	case p.Rule == calm.ControlRule:
		return fact.InControl
	case strings.HasPrefix(p.Rule, "flow-"):
		return fact.InFlow
	}
	return fact.InArchitecture
}

// checkRuleNames reports a severity or a waiver for a rule that does not exist.
func (l *loader) checkRuleNames() {
	known := slices.Concat(RuleIDs, l.otherControls)
	for _, c := range heldControls(l.policy) {
		known = append(known, c.ID)
	}
	known = union(known)
	check := func(setting, id string) {
		if _, found := slices.BinarySearch(known, id); !found {
			l.reportAt(unknownRule, l.policy.Settings[setting], "'%s' names '%s', which is no rule and no control%s", setting, id, suggestion(id, known))
		}
	}
	for _, id := range sortedKeys(l.policy.Rules) {
		check("rules", id)
	}
	for _, waiver := range l.policy.Waivers {
		check("waivers", waiver.Rule)
	}
	for _, entry := range l.policy.ScopedApprovers {
		for _, id := range entry.Rules {
			check("approvers", id)
		}
	}
}
