package inventory

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/index"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
	"github.com/plumbgate/plumbgate/engine/tree"
)

var (
	manifestLabel   = index.KeyOf("manifests")
	deploymentLabel = index.KeyOf("deployment sources")
	faultLabel      = index.KeyOf("faults")
	wordLabel       = index.KeyOf("word")
)

func sourceLabel(node string) index.Key  { return index.KeyOf("sources", node) }
func symlinkLabel(node string) index.Key { return index.KeyOf("symlinks", node) }
func stemLabel(stem string) index.Key    { return index.KeyOf("ignored source", stem) }

func artifactLabel(manifest, name string) index.Key {
	return index.KeyOf("artifact", manifest, strings.ReplaceAll(name, "-", "_"))
}

// Sources are the judged code files of a node, sorted. Those of "" are the shared code.
func (v *Inventory) Sources(r *index.Reader, node string) []string {
	return v.Query.Having(r, sourceLabel(node))
}

// Symlinks are those among a node's files.
func (v *Inventory) Symlinks(r *index.Reader, node string) []string {
	return v.Query.Having(r, symlinkLabel(node))
}

// Manifests are the config files here and in the deployment repositories.
func (v *Inventory) Manifests(r *index.Reader) []string { return v.Query.Having(r, manifestLabel) }

// DeploymentSources is the code in the deployment repositories.
func (v *Inventory) DeploymentSources(r *index.Reader) []string {
	return v.Query.Having(r, deploymentLabel)
}

// IgnoredSources are the exempt source files that have a name, less its extension.
func (v *Inventory) IgnoredSources(r *index.Reader, stem string) []string {
	return v.Query.Having(r, stemLabel(stem))
}

// SharedFolders lists the folders of a name that hold shared code, directly or in their src.
func (v *Inventory) SharedFolders(r *index.Reader, name string) (folders []string) {
	for _, file := range v.Query.Having(r, folderLabel(name)) {
		folders = append(folders, packageFolder(file))
	}
	slices.Sort(folders)
	return slices.Compact(folders)
}

func folderLabel(name string) index.Key { return index.KeyOf("shared folder", name) }

func packageFolder(file string) string { return strings.TrimSuffix(path.Dir(file), "/src") }

// Building lists the build files of one kind, such as go.mod, that give what they build a name.
func (v *Inventory) Building(r *index.Reader, manifest, name string) []string {
	return v.Query.Having(r, artifactLabel(manifest, name))
}

// Mentioning lists the judged code files that have a name or a key, in any spelling.
func (v *Inventory) Mentioning(r *index.Reader, word string) []string {
	return v.Query.Having(r, wordLabel.With(spell.Hash(word)))
}

// MentioningIn is [Inventory.Mentioning] among the files of some nodes, where "" stands for shared code.
func (v *Inventory) MentioningIn(r *index.Reader, word string, owners ...string) []string {
	return v.Query.HavingIn(r, wordLabel.With(spell.Hash(word)), owners...)
}

// Fault is why a file that rules read cannot be read in full, or "".
func (v *Inventory) Fault(r *index.Reader, name string) string {
	// A list of the few is cheaper than a look at each.
	if _, isListed := slices.BinarySearch(v.Query.Having(r, faultLabel), name); !isListed && v.IsAlwaysRead(name) && r.Stat(name) == tree.File {
		return ""
	}
	return faultOf(r, name)
}

func faultOf(r *index.Reader, name string) string {
	file := r.PeekAbridged(name)
	if r.Open(name, file); file == nil {
		return ""
	}
	return file.Fault
}

func (v *Inventory) labelsOf(r *index.Reader, name string) []index.Label {
	var keys []index.Key
	switch p, kind := v.Of(name), r.Stat(name); {
	case kind != tree.File && kind != tree.Symlink:
	case p.Ignored != "":
		if p.Role == fact.Source && !p.IsVendored() {
			keys = append(keys, stemLabel(spell.Stem(name)))
		}
	case p.Role == fact.Manifest:
		if keys = append(artifactKeys(r, name), manifestLabel); v.IsAlwaysRead(name) && faultOf(r, name) != "" {
			keys = append(keys, faultLabel)
		}
	case !p.IsJudged():
		if p.Role == fact.Source {
			keys = append(keys, deploymentLabel)
		}
	default:
		if keys = v.codeKeys(r, name); kind == tree.Symlink {
			keys = append(keys, symlinkLabel(p.Owner))
		}
	}
	labels := make([]index.Label, len(keys))
	for i, key := range keys {
		labels[i].Key = key
	}
	return labels
}

// IsVendored reports a copy of somebody else's library.
func (p *Path) IsVendored() bool { return strings.HasSuffix(p.Ignored, " code") }

func artifactKeys(r *index.Reader, name string) []index.Key {
	if !spell.Among(" package.json go.mod Cargo.toml pom.xml ", path.Base(name)) {
		return nil
	}
	if file := r.File(name); file != nil && file.Artifact != "" {
		return []index.Key{artifactLabel(path.Base(name), file.Artifact)}
	}
	return nil
}

func (v *Inventory) codeKeys(r *index.Reader, name string) (keys []index.Key) {
	if !v.Of(name).IsCode() && !MayHaveShebang(name) {
		return nil
	}
	file := r.File(name)
	if file == nil {
		return nil
	}
	for _, owner := range v.Owners(name) {
		keys = append(keys, sourceLabel(owner))
	}
	if v.Owner(name) == "" {
		keys = append(keys, folderLabel(path.Base(packageFolder(name))))
	}
	if file.Fault != "" {
		keys = append(keys, faultLabel)
	}
	for _, def := range file.Defs { // in a script, the name is part of a longer word
		if def.Kind == summary.Global {
			keys = append(keys, wordLabel.With(spell.Hash(def.Name)))
		}
	}
	keys = append(keys, wordKeys(file.Words())...)
	slices.SortFunc(keys, cmp.Compare)
	return slices.Compact(keys)
}

// wordKeys has each identifier, and each key in a string, whole and in parts:
// "${rooms.url:none}" mentions rooms.url, rooms and url. Prose mentions nothing.
func wordKeys(words []summary.Word) []index.Key {
	const longestKey = 200
	hashes := map[uint64]bool{}
	for _, word := range words {
		if !word.Literal {
			hashes[spell.Hash(word.Text)] = true
			continue
		}
		isProse := strings.Contains(word.Text, " ") && !strings.ContainsAny(word.Text, `{"`)
		if isProse || len(word.Text) > longestKey {
			continue
		}
		for run := range strings.FieldsFuncSeq(word.Text, endsKey) {
			key, _, _ := strings.Cut(run, ":")
			hashes[spell.Hash(run)], hashes[spell.Hash(key)] = true, true
			for part := range strings.FieldsFuncSeq(run, func(c rune) bool { return c == '.' || c == ':' }) {
				hashes[spell.Hash(part)] = true
			}
		}
	}
	keys := make([]index.Key, 0, len(hashes))
	for hash := range hashes {
		keys = append(keys, wordLabel.With(hash))
	}
	return keys
}

func endsKey(c rune) bool {
	return c < 0x80 && !spell.InIdentifier(byte(c)) && c != '.' && c != ':' && c != '-'
}
