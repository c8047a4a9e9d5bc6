package policy

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/calm/document"
	"github.com/plumbgate/plumbgate/engine/fact"
)

// A config is a repository's config file. Without one, root is nil.
type config struct {
	file       *file
	root       *document.Value
	references []prefix
}

// A prefix sends the URLs that start with it to a folder.
type prefix struct{ url, folder string }

// configKeys are the top-level keys. Those of the last line are ArchRails', and
// only review has any effect.
var configKeys = []string{
	"version", "governance", "mapping", "hosts", "references", "ignore", "rules", "mode", "approvers",
	"self_approval", "require_reason", "waivers", "clients", "deployments", "rollout", "agents", "claims", "$schema",
	"resources", "guards", "type_imports", "baseline", "libraries",
	"review", "scopes", "integrations", "default_architecture",
}

// The keys of the objects within a config.
var (
	governanceKeys = []string{"file", "pattern", "sources", "provider"}
	sourceKeys     = []string{"id", "file", "pattern", "paths", "repo", "owned_by", "enforce_governance", "provider"}
	mappingKeys    = []string{"path", "paths", "node", "repo", "source"}
	waiverKeys     = []string{"rule", "repo", "path", "node", "reason", "expires", "owner", "ticket"}
	approverKeys   = []string{"who", "nodes", "rules", "paths"}
	clientKeys     = []string{"call", "argument", "host", "client"}
	claimsKeys     = []string{"checked_phases", "require"}
	agentKeys      = []string{"account", "key", "name", "mode", "capabilities"}
	requireKeys    = []string{"capability", "nodes"}
)

// configOf finds a repository's config, without judging it.
func (l *loader) configOf(r *repo) *config {
	if r.config != nil {
		return r.config
	}
	r.config = &config{}
	if f := l.configFile(r); f != nil {
		l.list(f, fact.ConfigDocument)
		r.config = &config{file: f, root: f.root}
	}
	for _, entry := range r.config.root.Find("references").Members() {
		r.config.references = append(r.config.references, prefix{entry.Key, cleanPath(entry.Scalar())})
	}
	slices.SortFunc(r.config.references, func(a, b prefix) int { return strings.Compare(b.url, a.url) })
	return r.config
}

func (l *loader) configFile(r *repo) *file {
	for _, path := range configPaths {
		if f := l.read(r, path); f.exists() {
			return f
		}
	}
	return l.misnamedConfig(r)
}

// checkConfig reports what keeps a config from being read as a whole.
func (l *loader) checkConfig(c *config) {
	if c.file != nil && !slices.Contains(configPaths, c.file.path) {
		l.reportAt(configMisnamed, c.file.site(1), "%s is read as the config; move it to %s", c.file.path, ConfigPath)
	}
	switch {
	case c.file == nil:
	case c.file.fault != nil:
		l.reportAt(configUnreadable, c.file.site(c.file.fault.Line), "%s", c.file.fault.Cause)
	case !c.root.Is(document.Object) && !c.root.Is(document.Null):
		l.report(configUnreadable, c.root, "the config must be a map of settings, and this is a %s", c.root.Kind)
	default:
		l.checkKeys(c.root, configKeys, configMisspelt)
		l.checkRepeats(c.root)
		if v := c.root.Find("version"); v != nil && !slices.Contains([]string{"1", "1.0"}, v.Scalar()) {
			l.report(configInDoubt, v, "version is '%s', and this release reads version 1", v.Scalar())
		}
		for _, entry := range l.entries(c.root.Find("references"), "a URL prefix to a folder") {
			if entry.Scalar() == "" || leavesRepo(cleanPath(entry.Scalar())) {
				l.report(configInvalid, entry, "the reference '%s' must name a folder of the repository", entry.Key)
			}
		}
	}
}

func (l *loader) checkRepeats(root *document.Value) {
	for v := range root.All() {
		if v.Repeated {
			l.report(configInDoubt, v, "'%s' is set twice, and the second would hide the first", v.Key)
		}
	}
}

// checkKeys reports the keys of an object that mean nothing here. One that looks
// like a misspelling of a real key, or is a real key at the wrong depth, is
// reported as misspelt.
func (l *loader) checkKeys(object *document.Value, known []string, misspelt fault) (clean bool) {
	clean = true
	for _, member := range object.Members() {
		if slices.Contains(known, member.Key) && object.Find(member.Key) == member {
			continue
		}
		word, near := nearest(member.Key, known)
		switch {
		case near && object.Find(word) == member, strings.HasPrefix(member.Key, "x-"):
			continue
		case near && (object.Find(word) == nil || document.Fold(word) == document.Fold(member.Key)):
			l.report(misspelt, member, "unknown key '%s'; did you mean '%s'?", member.Key, word)
		case slices.Contains(configKeys, member.Key):
			l.report(misspelt, member, "'%s' belongs at the top level of the config: check its indentation", member.Key)
		default:
			l.report(configUnknownKey, member, "unknown key '%s' has no effect", member.Key)
		}
		clean = false
	}
	return clean
}

// entries are the members of a setting that must be a map.
func (l *loader) entries(setting *document.Value, shape string) []*document.Value {
	if len(setting.List()) > 0 && !setting.Is(document.Object) {
		l.report(configInDoubt, setting, "'%s' must map %s", setting.Key, shape)
	}
	return setting.Members()
}

// texts are the items of a setting that must be a list of words.
func (l *loader) texts(setting *document.Value) []string {
	for _, item := range setting.List() {
		if item.Scalar() == "" {
			l.report(configInDoubt, item, "'%s' must be a list of texts, none of them empty", setting.Key)
		}
	}
	return setting.Scalars()
}

// flag reads a yes or no; the second result is false if there is none.
func (l *loader) flag(setting *document.Value) (value, set bool) {
	switch strings.ToLower(setting.Scalar()) {
	case "true", "yes", "on":
		return true, true
	case "false", "no", "off":
		return false, true
	}
	if len(setting.List()) > 0 {
		l.report(configInvalid, setting, "'%s' must be true or false", setting.Key)
	}
	return false, false
}
