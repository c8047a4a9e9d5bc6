package index

import (
	"slices"

	"github.com/plumbgate/plumbgate/engine/codec"
	"github.com/plumbgate/plumbgate/engine/tree"
)

// unread stands for the id of a file whose content does not matter.
const unread = "unread"

func folderKey(dir string) Key { return KeyOf(dir).as(folderRecord) }

// list returns a folder's entries as the layer's tree has them.
func (l *layer) list(dir string) []tree.Entry {
	key := folderKey(dir)
	record, at := l.find(key)
	if at == nil {
		return nil
	}
	return cached(at, key, func() (entries []tree.Entry) {
		at.unmarshal(record, &entries)
		return entries
	})
}

func (l *layer) entry(path string) tree.Entry { return tree.Find(l.list(tree.Parent(path)), path) }

// A difference is how a tree differs from the one that a layer indexes.
type difference struct {
	from *layer
	// fingerprint is the new tree's: the sum of a hash for each file.
	fingerprint uint64
	// folders has the new listing of each folder that had to be looked into.
	folders map[string][]tree.Entry
	// files are the paths at which the content differs, sorted.
	files []string
	// keys are all that the difference changes.
	keys []Key
}

// differenceFrom compares the view's tree with a layer's. It enters no folder
// that has the same id in both.
func (v *View) differenceFrom(from *layer) (*difference, error) {
	d := &difference{from: from, fingerprint: from.fingerprint(), folders: map[string][]tree.Entry{}}
	for dirs := []string{""}; len(dirs) > 0; {
		lists, err := v.source.List(dirs...)
		if err != nil {
			return nil, err
		}
		var deeper []string
		for i, dir := range dirs {
			if d.folders[dir], err = v.identified(lists[i]); err != nil {
				return nil, err
			}
			for _, change := range tree.Differing(from.list(dir), d.folders[dir]) {
				if d.add(change); change.Base.Kind == tree.Dir || change.Head.Kind == tree.Dir {
					deeper = append(deeper, change.Path)
				}
			}
		}
		dirs = deeper
	}
	d.dropEmptyFolders()
	slices.Sort(d.files)
	return d, from.damage()
}

func (d *difference) add(change tree.Change) {
	if change.Base.Kind != change.Head.Kind {
		d.keys = append(d.keys, presenceKey(change.Path), listingKey(tree.Parent(change.Path)))
	}
	if before, after := weight(change.Base), weight(change.Head); before != after {
		d.fingerprint += after - before
		d.files, d.keys = append(d.files, change.Path), append(d.keys, contentKey(change.Path))
	}
}

// weight is what an entry adds to its tree's fingerprint.
func weight(entry tree.Entry) uint64 {
	if entry.Kind == tree.Dir || !entry.Exists() {
		return 0
	}
	return uint64(KeyOf(entry.Path, entry.ID).With(uint64(entry.Kind)))
}

// dropEmptyFolders leaves out the folders that hold no file, as git does, so that
// trees with the same files are the same in every way.
func (d *difference) dropEmptyFolders() {
	var prune func(dir string) (isEmpty bool)
	prune = func(dir string) bool {
		entries, entered := d.folders[dir]
		if !entered {
			return false
		}
		d.folders[dir] = slices.DeleteFunc(entries, func(entry tree.Entry) bool {
			gone := entry.Kind == tree.Dir && prune(entry.Path)
			if gone {
				d.keys = append(d.keys, presenceKey(entry.Path), listingKey(dir))
			}
			return gone
		})
		return len(d.folders[dir]) == 0
	}
	prune("")
}

// identified returns a listing in which every file has an id. Content that git
// does not hold is read and hashed for that.
func (v *View) identified(listing []tree.Entry) ([]tree.Entry, error) {
	listing = slices.Clone(listing)
	for i, entry := range listing {
		switch {
		case entry.Kind == tree.Dir:
		case entry.Kind == tree.Submodule, entry.Kind == tree.File && v.schema.Treatment(entry.Path) == Listed:
			listing[i].ID = unread
		case entry.ID == "":
			id, err := v.hash(entry)
			if listing[i].ID = id; err != nil {
				return nil, err
			}
		}
	}
	return listing, nil
}

func (v *View) hash(entry tree.Entry) (string, error) {
	if id, known := v.hashed[entry.Path]; known {
		return id, nil
	}
	blobs, err := v.source.Read(entry)
	if err != nil {
		return "", err
	}
	id := tree.BlobID(blobs[0].Data)
	if blobs[0].Err != nil {
		id = "unreadable: " + blobs[0].Err.Error()
	}
	v.hashed[entry.Path] = id
	v.texts.put(id, blobs[0], true)
	return id, nil
}

func (d *difference) writeTo(records *memoryTable) {
	for dir, entries := range d.folders {
		records.put(folderKey(dir), codec.Marshal(&entries))
	}
}
