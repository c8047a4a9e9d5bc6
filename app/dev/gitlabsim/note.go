package gitlabsim

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
)

// A Note is a comment on a merge request. One with a Path begins a thread on a line.
type Note struct {
	ID   int64
	By   *User
	Body string
	Path string
	// Line is in the head, and OldLine before the change. Either may be zero.
	Line, OldLine int
	Resolved      bool
	// Commands are the quick actions that it ran as its author, over all its edits.
	Commands []string
	// Mentions are the users and groups that it notified, over all its edits.
	Mentions []string

	system           bool
	version          version
	created, updated time.Time
}

// Comment adds a note, and returns its id.
func (m *MergeRequest) Comment(n Note) int64 {
	defer m.act()()
	return m.addNote(n).ID
}

// EditNote rewrites a note, as a maintainer can anyone's.
func (m *MergeRequest) EditNote(id int64, by *User, body string) {
	defer m.act()()
	m.editNote(m.note(id), by, body)
}

// Notes returns what people and bots have written, oldest first.
func (m *MergeRequest) Notes() (notes []Note) {
	defer m.act()()
	for _, n := range m.notes {
		if !n.system {
			notes = append(notes, *n)
		}
	}
	return notes
}

func (m *MergeRequest) userNotes() (count int) {
	for _, n := range m.notes {
		if !n.system {
			count++
		}
	}
	return count
}

func (m *MergeRequest) note(id int64) *Note {
	return find(m.notes, func(n *Note) bool { return n.ID == id })
}

func (m *MergeRequest) addNote(n Note) *Note {
	p, now := m.Project, m.Project.sim.now()
	n.ID, n.version, n.created, n.updated, m.updated = p.sim.nextID(), m.latest(), now, now, now
	n.write(n.Body)
	m.notes = append(m.notes, &n)
	if !n.system {
		p.activity = append(p.activity, activity{id: p.sim.nextID(), by: n.By, time: now, note: &n, request: m})
		p.raise(m.noteEvent("create", n.By, &n))
	}
	return &n
}

func (m *MergeRequest) editNote(n *Note, by *User, body string) {
	n.write(body)
	n.updated = m.Project.sim.now()
	m.Project.raise(m.noteEvent("update", by, n))
}

// write stores a body as GitLab does: without carriage returns, commands or
// outer space. It is stricter in one way, and takes commands from code blocks too.
func (n *Note) write(body string) {
	var kept strings.Builder
	for line := range strings.Lines(strings.TrimSpace(strings.ReplaceAll(body, "\r", ""))) {
		if strings.HasPrefix(line, "/") {
			n.Commands = append(n.Commands, strings.TrimSpace(line))
		} else {
			kept.WriteString(line)
		}
	}
	n.Body = kept.String()
	for _, found := range mention.FindAllStringSubmatch(code.ReplaceAllString(n.Body, " "), -1) {
		if !slices.Contains(n.Mentions, found[1]) {
			n.Mentions = append(n.Mentions, found[1])
		}
	}
}

// GitLab takes @name for a mention anywhere but in code.
var (
	code    = regexp.MustCompile("(?s)```.*?```|`[^`]*`")
	mention = regexp.MustCompile(`(?:^|\s)@(\w[\w./-]*)`)
)

func (n *Note) discussionID() string { return fmt.Sprintf("%040x", n.ID) }
