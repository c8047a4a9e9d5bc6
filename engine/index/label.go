package index

import (
	"slices"

	"github.com/plumbgate/plumbgate/engine/codec"
)

// A Label marks an answer. One with no version can be looked up by
// [Query.Having]; one with a version can be depended on by [Reader.Depend].
type Label struct {
	Key     Key
	Version uint64
}

// Transcode implements [codec.Transcoder], since labels are much of an index.
func (l *Label) Transcode(c *codec.Coder) {
	hasVersion := l.Version != 0
	codec.Hash(c, &l.Key)
	if c.Bool(&hasVersion); hasVersion {
		codec.Hash(c, &l.Version)
	}
}

// OwnLabels is the Labels of a query whose answer is its labels.
func OwnLabels(_ string, labels []Label) []Label { return labels }

func (q *Query[Answer]) labels(key string, answer Answer) []Label {
	if q.Labels == nil {
		return nil
	}
	return q.Labels(key, answer)
}

func (q *Query[Answer]) labelsIn(l *layer, id Key, record []byte) []Label {
	if l == nil || q.Labels == nil {
		return nil
	}
	key, _ := splitAnswer(record)
	return q.Labels(key, q.decode(l, id, record))
}

func (q *Query[Answer]) groups(key string) []string {
	if q.Groups == nil {
		return []string{""}
	}
	return q.Groups(key)
}

// groupMark is a hash of a group in a key's free byte. With it, a search of one group
// passes over most postings of the others.
func groupMark(group string) Key { return KeyOf(group) << 56 }

// postings returns the keys under which an answer is filed.
func (q *Query[Answer]) postings(key string, labels []Label) (keys []Key) {
	for _, group := range q.groups(key) {
		mark := groupMark(group)
		keys = slices.Grow(keys, len(labels))
		for _, label := range labels {
			if label.Version == 0 {
				keys = append(keys, label.Key|mark)
			}
		}
	}
	return keys
}

// changedBy returns the keys that change when an answer gains or loses some labels.
func (q *Query[Answer]) changedBy(key string, labels []Label) (keys []Key) {
	for _, label := range labels {
		if keys = append(keys, label.Key); label.Version != 0 || q.Groups == nil {
			continue
		}
		for _, group := range q.Groups(key) {
			keys = append(keys, label.Key.And(group))
		}
	}
	return keys
}

// differing returns the labels that only one of two lists has. Their common ends are passed over.
func differing(before, after []Label) (labels []Label) {
	for len(before) > 0 && len(after) > 0 && before[0] == after[0] {
		before, after = before[1:], after[1:]
	}
	for len(before) > 0 && len(after) > 0 && before[len(before)-1] == after[len(after)-1] {
		before, after = before[:len(before)-1], after[:len(after)-1]
	}
	if len(before) == 0 || len(after) == 0 {
		return slices.Concat(before, after)
	}
	sides := make(map[Label]uint8, len(before))
	for side, list := range [...][]Label{before, after} {
		for _, label := range list {
			sides[label] |= 1 << side
		}
	}
	for label, in := range sides {
		if in != 0b11 {
			labels = append(labels, label)
		}
	}
	return labels
}

// Having lists, in order, the keys whose answers have a label. Callers must not change the list.
func (q *Query[Answer]) Having(r *Reader, label Key) []string {
	return q.having(r, label, func() []string {
		return r.view.search(q.position, label, func(Key) bool { return true })
	})
}

// HavingIn is [Query.Having] among the keys of some groups. What the other groups
// gain or lose does not change it.
func (q *Query[Answer]) HavingIn(r *Reader, label Key, groups ...string) (keys []string) {
	for _, group := range groups {
		found := q.having(r, label.And(group), func() []string {
			wanted := label | groupMark(group)
			marked := r.view.search(q.position, label, func(posting Key) bool { return posting == wanted })
			return slices.DeleteFunc(marked, func(key string) bool { return !slices.Contains(q.Groups(key), group) })
		})
		if len(keys) == 0 {
			keys = found
		} else if len(found) > 0 {
			keys = slices.Concat(keys, found)
			slices.Sort(keys)
			keys = slices.Compact(keys)
		}
	}
	return keys
}

func (q *Query[Answer]) having(r *Reader, id Key, search func() []string) []string {
	q.checkOrder(r)
	r.Depend(id)
	known, ok := r.view.labelled.Load(id)
	if !ok {
		known, _ = r.view.labelled.LoadOrStore(id, slices.Clip(search()))
	}
	return known.([]string)
}

// search lists the keys of one query that have a posting of a label which passes a test.
func (v *View) search(rank int, label Key, wanted func(posting Key) bool) (found []string) {
	for l := range v.top.stack() {
		for posting, position := range l.bucket(rank, label).all() {
			if posting&hashBits != label || !wanted(posting) {
				continue
			}
			if key, ok := v.keyAt(l, rank, position); ok && v.topmost(rank)[key] == layerUnlessLowest(l) {
				found = append(found, key)
			}
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

func layerUnlessLowest(l *layer) *layer {
	if l.below == nil {
		return nil
	}
	return l
}

// topmost has, for each key that a layer above the lowest answers, the layer whose answer holds.
func (v *View) topmost(rank int) map[string]*layer {
	if known := v.overriding[rank].Load(); known != nil {
		return *known
	}
	layers := map[string]*layer{}
	for _, l := range slices.Backward(slices.Collect(v.top.stack())) {
		if l.below == nil {
			continue
		}
		for _, key := range v.keysIn(l, rank) {
			layers[key] = l
		}
	}
	v.overriding[rank].Store(&layers)
	return layers
}

func (v *View) isWriting(l *layer) bool { return l == v.top && v.draft != nil }

func (v *View) keysIn(l *layer, rank int) []string {
	if v.isWriting(l) {
		return v.draft.keysOf(rank)
	}
	return l.keys(rank).all()
}

func (v *View) keyAt(l *layer, rank, position int) (string, bool) {
	if v.isWriting(l) {
		return v.draft.keysOf(rank)[position], true
	}
	return l.keys(rank).at(position)
}
