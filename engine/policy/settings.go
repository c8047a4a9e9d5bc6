package policy

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/plumbgate/plumbgate/engine/calm/document"
	"github.com/plumbgate/plumbgate/engine/fact"
)

// readSettings reads all of a config that does not depend on the architecture.
func (l *loader) readSettings(c *config) {
	p, root := l.policy, c.root
	p.Mode = l.readMode(root)
	l.readRollout(root.Find("rollout"))
	p.Rules = l.readRules(root.Find("rules"))
	l.readApprovers(root.Find("approvers"))
	p.SelfApproval, _ = l.flag(root.Find("self_approval"))
	p.RequireReason, _ = l.flag(root.Find("require_reason"))
	l.texts(root.Find("ignore"))
	for _, item := range root.Find("ignore").List() {
		if pattern, ok := l.pattern(item, item.Scalar()); ok {
			p.Ignore = append(p.Ignore, pattern)
		}
	}
	for _, item := range root.Find("waivers").List() {
		if waiver, ok := l.readWaiver(item); ok {
			p.Waivers = append(p.Waivers, waiver)
		}
	}
	for _, item := range root.Find("clients").List() {
		p.Clients = append(p.Clients, l.readClient(item)...)
	}
	p.Deployments = l.readRepoNames(root.Find("deployments"))
	p.Libraries = l.readRepoNames(root.Find("libraries"))
	p.Baseline = l.readBaseline(root.Find("baseline"))
	p.Guards = splitEach(l.texts(root.Find("guards")))
	p.AllowTypeImports = l.readTypeImports(root.Find("type_imports"))
	l.locateSettings(c)
}

func (l *loader) readTypeImports(setting *document.Value) bool {
	word := strings.ToLower(setting.Scalar())
	if len(setting.List()) > 0 && word != "allow" && word != "check" {
		l.report(configInvalid, setting, "'type_imports' is '%s', and must be allow or check", setting.Scalar())
	}
	return word == "allow"
}

func (l *loader) locateSettings(c *config) {
	if c.file == nil {
		return
	}
	l.policy.Settings = map[string]fact.Site{"": c.file.site(1)}
	for _, key := range configKeys {
		if setting := c.root.Find(key); setting != nil {
			l.policy.Settings[key] = l.span(setting)
		}
	}
}

// pattern checks a folder, file or glob.
func (l *loader) pattern(at *document.Value, written string) (string, bool) {
	pattern := cleanPattern(written)
	switch {
	case written == "":
	case leavesRepo(pattern):
		l.report(configInvalid, at, "the path '%s' leaves the repository", written)
	case strings.HasPrefix(pattern, "!"):
		l.report(configInDoubt, at, "the path '%s' starts with !, and paths cannot be negated", written)
	case !doublestar.ValidatePattern(pattern):
		l.report(configInvalid, at, "'%s' is not a valid glob", written)
	case branches(pattern) > maxBranches:
		l.report(configInvalid, at, "the braces of '%s' stand for more than %d paths", written, maxBranches)
	default:
		return pattern, true
	}
	return "", false
}

// readMode honours ArchRails' switch where there is no mode. It can set that per
// source, and one source that enforces is enough.
func (l *loader) readMode(root *document.Value) fact.Mode {
	if setting := root.Find("mode"); setting != nil {
		return l.mode(setting)
	}
	for _, source := range root.Find("governance").Find("sources").List() {
		if enforce, _ := l.flag(source.Find("enforce_governance")); enforce {
			return fact.Enforce
		}
	}
	if enforce, set := l.flag(root.Find("review").Find("enforce_governance")); set && !enforce {
		return fact.Observe
	}
	return fact.Enforce
}

func (l *loader) mode(setting *document.Value) fact.Mode {
	mode := fact.Mode(strings.ToLower(setting.Scalar()))
	if mode != fact.Enforce && mode != fact.Observe {
		l.report(configInvalid, setting, "the mode '%s' is neither enforce nor observe, so the policy is enforced", setting.Scalar())
		return fact.Enforce
	}
	return mode
}

// readWaiver drops a waiver with any fault: an unread key might have narrowed it.
func (l *loader) readWaiver(v *document.Value) (fact.Waiver, bool) {
	w := fact.Waiver{
		Rule:   ruleID(v.Find("rule").Scalar()),
		Node:   v.Find("node").Scalar(),
		Reason: strings.Join(strings.Fields(v.Find("reason").Scalar()), " "),
	}
	repos, reposOK := l.readSelector(v.Find("repo"))
	// In the central repository a glob is about the others, and is kept so that an edit of it shows.
	if isHome := repos.picks(l.home.Name) && (!l.home.IsCentral() || slices.Equal(repos, selector{CentralRepo})); !isHome {
		w.Repo = strings.Join(union(repos), patternSeparator)
	}
	pathOK := true
	if path := v.Find("path"); path != nil {
		w.Path, pathOK = l.pattern(path, path.Scalar())
	}
	w.Expires = readDay(v.Find("expires").Scalar())
	var flaw string
	switch {
	case !l.checkKeys(v, waiverKeys, entryMisspelt):
		flaw = "has an unknown key"
	case w.Rule == "":
		flaw = "names no rule"
	case w.Reason == "":
		flaw = "gives no reason"
	case w.Expires == "":
		flaw = "needs an 'expires' date such as 2027-06-30"
	case !reposOK, len(repos) == 0 && v.Find("repo") != nil:
		flaw = "has a 'repo' that is not " + selectorHint
	case !pathOK, w.Node == "" && v.Find("node") != nil:
		flaw = "must name one path and one node at most"
	default:
		return w, true
	}
	l.report(configInvalid, v, "the waiver of '%s' for '%s' %s, so it waives nothing", w.Rule, cmp.Or(w.Path, w.Node, "**"), flaw)
	return w, false
}

// readDay returns a date as 2006-01-02, or nothing. It does not guess at
// 01/02/2027, which is another day on each side of the Atlantic.
func readDay(written string) string {
	var days []string
	for _, layout := range []string{
		"2006-1-2", "2006/1/2", "2006.1.2", time.RFC3339, "2006-01-02T15:04:05", time.DateTime,
		"2 January 2006", "2 Jan 2006", "2-Jan-2006", "January 2, 2006", "Jan 2, 2006", "2/1/2006", "1/2/2006", "2.1.2006", "1.2.2006",
	} {
		if day, err := time.Parse(layout, written); err == nil {
			days = append(days, day.UTC().Format(time.DateOnly))
		}
	}
	if days = union(days); len(days) != 1 {
		return ""
	}
	return days[0]
}

func (l *loader) readClient(v *document.Value) []fact.ClientCall {
	l.checkKeys(v, clientKeys, configMisspelt)
	row := fact.ClientCall{
		Call:     v.Find("call").Scalar(),
		Argument: v.Find("argument").Scalar(),
		Host:     strings.ToLower(v.Find("host").Scalar()),
		Client:   fact.Client(strings.ToLower(v.Find("client").Scalar())),
	}
	kinds := []fact.Client{"", fact.HTTP, fact.GRPC, fact.Database, fact.Cache, fact.Broker, fact.Socket, fact.SDK}
	switch {
	case row.Call == "":
		l.report(configInDoubt, v, "an entry of 'clients' needs a 'call', such as acme.http.get")
	case !slices.Contains(kinds, row.Client):
		l.report(configInDoubt, v, "the client of '%s' must be http, grpc, database, cache, broker, socket or sdk", row.Call)
	default:
		return []fact.ClientCall{row}
	}
	return nil
}
