package policy

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/plumbgate/plumbgate/engine/calm/document"
	"github.com/plumbgate/plumbgate/engine/fact"
)

// A selector picks repositories by names and globs, in lower case. One that starts
// with ! makes an exception, and exceptions alone are exceptions to *. Order never
// matters: an exception wins, but for a pattern that lies within it.
//
//	["*", "!sandbox-*", "sandbox-prod"] picks orders and sandbox-prod, and not sandbox-1.
type selector []string

// split returns the patterns that include, and those that exclude without their !.
func (s selector) split() (included, excluded []string) {
	for _, pattern := range s {
		if exception, isException := strings.CutPrefix(pattern, "!"); isException {
			excluded = append(excluded, exception)
		} else {
			included = append(included, pattern)
		}
	}
	if included == nil && excluded != nil {
		included = []string{"*"}
	}
	return included, excluded
}

// specificity is that of the most specific pattern that picks a repository, or -1 if none does.
func (s selector) specificity(repo string) int {
	included, excluded := s.split()
	best := -1
	for _, pattern := range included {
		overrules := func(exception string) bool {
			liesWithin := pattern != exception && matchRepo(exception, pattern)
			return matchRepo(exception, repo) && !liesWithin
		}
		if matchRepo(pattern, repo) && !slices.ContainsFunc(excluded, overrules) {
			best = max(best, letters(pattern))
		}
	}
	return best
}

func (s selector) picks(repo string) bool { return s.specificity(repo) >= 0 }

// matchRepo lets * cross a slash, so that it reaches the projects of GitLab's subgroups.
func matchRepo(pattern, repo string) bool {
	flat := func(name string) string { return strings.ReplaceAll(strings.ToLower(name), "/", ":") }
	return repo != "" && doublestar.MatchUnvalidated(flat(pattern), flat(repo))
}

func isRepoPattern(written string) bool { return isGlob(written) || strings.HasPrefix(written, "!") }

// readSelector reads one pattern or a list of them. It is false if any cannot be read.
func (l *loader) readSelector(setting *document.Value) (s selector, ok bool) {
	for _, item := range setting.List() {
		pattern, ok := l.repoPattern(item.Scalar())
		if !ok {
			return nil, false
		}
		s = append(s, pattern)
	}
	return s, true
}

// selectorHint ends the message about a selector that cannot be read. To YAML, a bare ! starts a tag.
const selectorHint = `names or globs of repositories, in quotes where they start with * or !, such as ["*", "!sandbox-*"]`

func (l *loader) repoPattern(written string) (string, bool) {
	name, isException := strings.CutPrefix(strings.ToLower(strings.TrimSpace(written)), "!")
	if name = strings.TrimSpace(name); isGlob(name) {
		name = strings.ReplaceAll(name, ", ", ",")
	} else {
		name = l.repoName(name)
	}
	signs := "*?[]^"
	if strings.Contains(name, "{") {
		signs += "{,}"
	}
	isValid := isSpeltAsRepo(name, signs) && doublestar.ValidatePattern(name) && branches(name) <= maxBranches
	return when(isException, "!") + strings.ToLower(name), isValid
}

// isSpeltAsRepo reports a name with only the characters that the forges allow in one, and some other signs.
func isSpeltAsRepo(name, signs string) bool {
	return name != "" && strings.Trim(strings.ToLower(name), "abcdefghijklmnopqrstuvwxyz0123456789._-+/"+signs) == ""
}

// isOneRepo checks the value of a key that takes the name of one repository, and may be absent.
func (l *loader) isOneRepo(name *document.Value, key string) bool {
	switch {
	case isRepoPattern(name.Scalar()):
		l.report(configInvalid, name, "'%s' takes a repository by its name, so the glob '%s' stands for none; only 'baseline', 'rollout' and a waiver's 'repo' take globs", key, name.Scalar())
	case name != nil && name.Scalar() == "":
		l.report(configInDoubt, name, "'%s' must name one repository at a time", key)
	case name != nil && !isSpeltAsRepo(name.Scalar(), ":@~"): // a clone's URL will do
		l.report(configInvalid, name, "'%s' has '%s', which cannot be the name of a repository", key, name.Scalar())
	default:
		return true
	}
	return false
}

// readRepoNames reads a list of the repositories that are read beside the one under judgement.
func (l *loader) readRepoNames(setting *document.Value) (names []string) {
	for _, item := range setting.List() {
		if l.isOneRepo(item, setting.Key) {
			names = append(names, l.repoToOpen(item.Scalar()))
		}
	}
	return names
}

// repoName reads the name of a repository. On GitHub, account/name is name. On
// GitLab, subgroup/name is a project of its own; whether there is one is looked
// up only if it could be taken for the repository under judgement.
func (l *loader) repoName(written string) string {
	return l.placeRepo(written, func(last string) bool { return strings.EqualFold(last, l.home.Name) || l.home.IsCentral() })
}

// repoToOpen is [loader.repoName] for a repository that is going to be read anyway.
func (l *loader) repoToOpen(written string) string {
	return l.placeRepo(written, func(string) bool { return true })
}

func (l *loader) placeRepo(written string, worthLookingUp func(last string) bool) string {
	name := strings.TrimSuffix(strings.TrimSuffix(written, "/"), ".git")
	last := name[strings.LastIndex(name, "/")+1:]
	inSubgroup, isURL := strings.Contains(l.home.Name, "/"), strings.Contains(name, ":")
	switch {
	case inSubgroup && strings.HasSuffix(strings.ToLower(name), "/"+strings.ToLower(l.home.Name)):
		return l.home.Name // written with its top-level group
	case name == last || isURL:
		return last
	case inSubgroup:
		return name
	case l.home.Open != nil && worthLookingUp(last):
		if _, err := l.home.Open(name); err == nil {
			return name
		}
	}
	return last
}

// readRollout gives the repository the mode of the most specific key that picks it,
// and enforces it on a tie. A key that starts with ! is an exception to those of its mode.
func (l *loader) readRollout(setting *document.Value) {
	byMode := map[fact.Mode]selector{}
	for _, entry := range l.entries(setting, "a repository to its mode") {
		pattern, ok := l.repoPattern(entry.Key)
		if !ok {
			l.report(configInDoubt, entry, "'rollout' has '%s', and its keys must be %s", entry.Key, selectorHint)
			continue
		}
		mode := l.mode(entry)
		l.policy.Rollout, byMode[mode] = withEntry(l.policy.Rollout, pattern, mode), append(byMode[mode], pattern)
	}
	if l.home.IsCentral() && l.policy.Rollout[CentralRepo] != fact.Observe {
		delete(byMode, fact.Observe) // a glob for the others must not stop the policy's own edits from blocking
	}
	switch enforced, observed := byMode[fact.Enforce].specificity(l.home.Name), byMode[fact.Observe].specificity(l.home.Name); {
	case observed > enforced:
		l.policy.Mode = fact.Observe
	case enforced >= 0:
		l.policy.Mode = fact.Enforce
	}
}
