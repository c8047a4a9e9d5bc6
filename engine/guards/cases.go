package guards

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// cases is a condition in disjunctive normal form: it holds if any one case does.
//
// In this form every way to weaken a check looks the same, as a case that gains a
// term. A refusal under `!key || sent != key` has the cases {!key} and {sent != key};
// under `key && sent != key` it has only {key, sent != key}. A list counts as one term
// for each item, so a new role or a new open path is a new term too.
type cases []fact.Case

var always = cases{""}

// digestLength is that of a term or a role.
const digestLength = 8

// maxCases bounds a condition's cases. Past it, further terms are left out.
const maxCases = 32

func (a cases) or(b cases) cases {
	all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
	return all[:min(len(all), maxCases)]
}

func (a cases) and(b cases) (all cases) {
	if len(a)*len(b) > maxCases {
		return a
	}
	for _, left := range a {
		for _, right := range b {
			all = append(all, fact.Case(strings.Join(sorted(append(left.Terms(), right.Terms()...)), " ")))
		}
	}
	return all.or(nil)
}

// stated is a guard's When, in which one that always applies has no cases.
func (a cases) stated() []fact.Case {
	if slices.Contains(a, "") {
		return nil
	}
	return a
}

func casesOf(g *fact.Guard) cases {
	if g.When == nil {
		return always
	}
	return g.When
}

// casesWhere are those in which a test has an outcome.
func (s *source) casesWhere(test summary.Value, outcome bool, scope, depth int) cases {
	const deepest = 12
	operator := test.Text
	if test.Kind == summary.Fallback {
		operator = "||"
	} else if test.Kind != summary.Unknown {
		operator = ""
	}
	switch {
	case depth > deepest:
	case spell.Among(" ! not ", operator) && len(test.Parts) == 1:
		return s.casesWhere(test.Parts[0], !outcome, scope, depth+1)
	case spell.Among(" && and || or ", operator):
		needsAll := spell.Among(" && and ", operator) == outcome
		return combine(test.Parts, needsAll, func(part summary.Value) cases { return s.casesWhere(part, outcome, scope, depth+1) })
	case spell.Among(" != !== ", operator):
		test.Text = "=" + operator[1:]
		return s.term(test, !outcome)
	case operator == "not in":
		test.Text = "in"
		return s.casesWhere(test, !outcome, scope, depth+1)
	case test.Kind == summary.Local && s.isTest(s.Defs[test.Ref].Value, scope):
		return s.casesWhere(s.Defs[test.Ref].Value, outcome, scope, depth+1)
	}
	if items := s.listTested(test, scope); items != nil {
		return combine(items, !outcome, func(item summary.Value) cases { return s.term(item, outcome) })
	}
	return s.term(test, outcome)
}

func combine(parts []summary.Value, needsAll bool, of func(summary.Value) cases) (all cases) {
	if needsAll {
		all = always
	}
	for _, part := range parts {
		if needsAll {
			all = all.and(of(part))
		} else {
			all = all.or(of(part))
		}
	}
	return all
}

// isTest reports a value that a variable only gives a name to, as in allowed = isAdmin || isOwner.
func (s *source) isTest(v summary.Value, scope int) bool {
	return v.Kind == summary.Fallback || v.Kind == summary.Unknown && v.Text != "" || s.listTested(v, scope) != nil
}

// listTested returns the items of the list in a test such as OPEN.includes(path), or nil.
func (s *source) listTested(test summary.Value, scope int) []summary.Value {
	name, operands := test.Text, test.Parts
	if test.Kind == summary.Result {
		call := &s.Calls[test.Ref]
		name, operands = s.Name(call.Callee), append([]summary.Value{call.Callee.Owner()}, call.Args...)
	}
	if !catalog.IsMembership(spell.Fold(name)) {
		return nil
	}
	for _, operand := range operands {
		if list := s.valueOf(operand, scope); isList(list) && len(list.Parts) > 0 {
			return list.Parts
		}
	}
	return nil
}

// term is the case of one test. To spare a path that programs serve to anyone weakens no guard.
func (s *source) term(test summary.Value, outcome bool) cases {
	test.Key = ""
	if outcome {
		return cases{fact.Case(s.Shape(test)[:digestLength])}
	}
	for part := range s.Walk(test) {
		text := part.LiteralText()
		isPath := text != "/" && spell.IsKey(strings.NewReplacer("/", "", "*", "").Replace(text))
		if text == "OPTIONS" || isPath && catalog.IsUsuallyPublic(text) {
			return always
		}
	}
	return cases{fact.Case("!" + s.Shape(test)[:digestLength])}
}

// sparing is the case of a guard that stops all but those who match one of some values.
func (s *source) sparing(values []summary.Value, scope int) cases {
	return combine(values, true, func(v summary.Value) cases {
		if v = s.valueOf(v, scope); isList(v) {
			return combine(v.Parts, true, func(item summary.Value) cases { return s.term(item, false) })
		}
		return s.term(v, false)
	})
}

// rolesOf is the case of a guard that admits whoever has any one of the roles in its arguments.
func (s *source) rolesOf(name string, args []summary.Value, scope int) cases {
	var roles []summary.Value
	for _, arg := range options(args) {
		text := s.valueOf(arg, scope).LiteralText()
		isExpression := strings.Contains(text, "(")
		switch {
		case isExpression:
			roles = append(roles, alternativesIn(text)...)
		case !catalog.TakesAlternatives(wordsOf(name + " " + arg.Key)):
		case text != "":
			roles = append(roles, literals(strings.FieldsFunc(text, func(c rune) bool { return strings.ContainsRune(", |", c) }))...)
		case arg.Kind != summary.Record:
			roles = append(roles, arg)
		}
	}
	return s.sparing(roles, scope)
}

// alternativesIn reads an expression of Spring's, such as hasAnyRole('A', 'B') or #id == principal.id.
func alternativesIn(expression string) (roles []summary.Value) {
	if strings.Contains(expression, " and ") || strings.Contains(expression, "&&") {
		return nil
	}
	for alternative := range strings.SplitSeq(strings.ReplaceAll(expression, "||", " or "), " or ") {
		function, args, _ := strings.Cut(strings.TrimSpace(alternative), "(")
		if !spell.Among(" hasRole hasAnyRole hasAuthority hasAnyAuthority ", function) {
			roles = append(roles, literals([]string{spell.Fold(alternative)})...)
			continue
		}
		roles = append(roles, literals(strings.FieldsFunc(args, func(c rune) bool { return strings.ContainsRune(`, '")`, c) }))...)
	}
	return roles
}

func literals(texts []string) (values []summary.Value) {
	for _, text := range texts {
		values = append(values, summary.Value{Kind: summary.Literal, Text: text})
	}
	return values
}

// namedRoles lists the texts and constants among a guard's arguments, and in their lists.
func (s *source) namedRoles(args []summary.Value, scope int) (roles []fact.NamedRole) {
	for _, arg := range args {
		v := s.valueOf(arg, scope)
		switch name := s.Name(v); {
		case arg.Key != "" && !spell.Among(" value role roles permission permissions perm scope scopes policy ", spell.Fold(arg.Key)):
		case spell.Fold(arg.Key) == "policy":
			policy := s.namedRole(name+v.LiteralText(), name != "")
			policy.Policy = true
			roles = append(roles, policy)
		case isList(v):
			roles = append(roles, s.namedRoles(v.Parts, scope)...)
		case strings.Contains(v.LiteralText(), "("):
			roles = append(roles, s.namedRoles(alternativesIn(v.Text), scope)...)
		case v.Kind == summary.Literal:
			for role := range strings.FieldsFuncSeq(v.Text, func(c rune) bool { return strings.ContainsRune(", |", c) }) {
				roles = append(roles, s.namedRole(role, false))
			}
		case spell.IsCapitalised(name) && v.Kind != summary.Local:
			roles = append(roles, s.namedRole(name, true))
		}
	}
	return roles
}

func (s *source) namedRole(name string, isConstant bool) fact.NamedRole {
	bare := summary.Value{Kind: summary.Literal, Text: strings.TrimPrefix(spell.Fold(name), "role")}
	return fact.NamedRole{Digest: s.Shape(bare)[:digestLength], Constant: isConstant, Highest: catalog.IsHighestRole(name)}
}
