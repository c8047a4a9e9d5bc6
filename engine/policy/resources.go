package policy

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/calm/document"
	"github.com/plumbgate/plumbgate/engine/fact"
)

// readResources gives data assets the names that the config lists, in place of
// those that their id and name imply.
func (l *loader) readResources(c *config) {
	owners := map[fact.Resource]string{}
	for _, entry := range l.entries(c.root.Find("resources"), "a data asset to its topics, queues, tables or buckets") {
		resources := l.resourcesIn(entry)
		if !l.checkNode(entry, entry.Key, "resources") {
			continue
		}
		node := &l.policy.Nodes[l.nodes[entry.Key]]
		if len(node.Resources) == 0 {
			l.report(configInvalid, entry, "'resources' names '%s', whose node-type is %s and must be %s", node.ID, node.Type, fact.DataAsset)
			continue
		}
		for _, r := range resources {
			if other, taken := owners[r]; taken && other != node.ID {
				l.report(configInvalid, entry, "'%s' is listed under both '%s' and '%s'", r, min(other, node.ID), max(other, node.ID))
			}
			owners[r] = node.ID
		}
		if len(resources) > 0 {
			node.Resources = resources
		}
	}
}

// borrowResources takes the names that another team's config gives its own assets.
func (l *loader) borrowResources(a *architecture) {
	for _, entry := range l.configOf(a.file.repo).root.Find("resources").Members() {
		i, known := l.nodes[entry.Key]
		if !known {
			continue
		}
		node := &l.policy.Nodes[i]
		if isTheirAsset := node.Site.Repo == a.file.repo.label && len(node.Resources) > 0; isTheirAsset {
			node.Resources = append(slices.DeleteFunc(node.Resources, isImplied), l.resourcesIn(entry)...)
		}
	}
}

func isImplied(r fact.Resource) bool { return r.Implied }

// resourcesIn reads "topic:orders". With a space after the colon YAML makes a map
// of it, which means the same.
func (l *loader) resourcesIn(entry *document.Value) []fact.Resource {
	var written []string
	for _, item := range entry.List() {
		if !item.Is(document.Object) {
			written = append(written, item.Scalar())
		}
		for _, member := range item.Members() {
			for _, name := range member.List() {
				written = append(written, member.Key+":"+name.Scalar())
			}
		}
	}
	var resources []fact.Resource
	for _, text := range written {
		word, name, _ := strings.Cut(text, ":")
		kind := kindNamed(word)
		if kind == "" || strings.TrimSpace(name) == "" {
			l.report(configInDoubt, entry, "the resource '%s' of '%s' must be topic:NAME, queue:NAME, table:NAME or bucket:NAME", text, entry.Key)
			continue
		}
		resources = append(resources, fact.Resource{Kind: kind, Name: withWildcards(fact.AssetName(kind, name))})
	}
	return resources
}

// kindNamed returns the kind that a word stands for, in the singular or the plural.
func kindNamed(word string) fact.AssetKind {
	if word = document.Fold(word); !strings.HasSuffix(word, "bus") {
		word = strings.TrimSuffix(word, "s")
	}
	switch word {
	case "topic", "stream", "channel", "subject", "exchange", "pubsub", "bus", "eventbus":
		return fact.Topic
	case "queue", "subscription":
		return fact.Queue
	case "table", "collection":
		return fact.Table
	case "bucket", "blob":
		return fact.Bucket
	}
	return ""
}

// impliedResources are the names of a data asset that the config lists none for:
// its id, and its name if that is one word, or one word and a bracket. A bracket
// such as "(stream)" keeps a table of the same name from being taken for it.
func impliedResources(node fact.Node) []fact.Resource {
	if document.Fold(node.Type) != document.Fold(fact.DataAsset) {
		return nil
	}
	name, remark, bracketed := strings.Cut(node.Name, "(")
	name = strings.TrimSpace(name)
	kind := kindNamed(strings.TrimSuffix(remark, ")"))
	if kind == fact.Topic || kind == fact.Queue {
		kind = fact.TopicOrQueue // people use the two words loosely
	}
	resources := []fact.Resource{{Kind: kind, Name: node.ID, Implied: true}}
	isOneWord := len(strings.Fields(name)) == 1 && (!bracketed || strings.HasSuffix(remark, ")"))
	if pattern := withWildcards(name); isOneWord && pattern != node.ID && pattern != "*" {
		resources = append(resources, fact.Resource{Kind: kind, Name: pattern, Implied: true})
	}
	return resources
}

// withWildcards makes a * of each placeholder: job:{id}:in and job:${id}:in are job:*:in.
func withWildcards(name string) string {
	var pattern strings.Builder
	for {
		before, rest, opened := strings.Cut(name, "{")
		_, after, closed := strings.Cut(rest, "}")
		if !opened || !closed {
			return pattern.String() + name
		}
		pattern.WriteString(strings.TrimSuffix(before, "$") + "*")
		name = strings.TrimPrefix(after, "}")
	}
}
