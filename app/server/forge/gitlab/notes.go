package gitlab

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	api "gitlab.com/gitlab-org/api/client-go/v3"

	"github.com/plumbgate/plumbgate/app/server/forge"
)

// GitLab runs a line that starts with a slash as a command of the note's author.
// It drops carriage returns first, and trims the note. So a zero-width space goes
// before each such slash, a carriage return is shown as its symbol, and a
// comment closes the note. All of that can be undone.
const (
	zeroWidthSpace = "\u200b"
	noteEnd        = "\n<!-- end -->"
)

var (
	disarm = strings.NewReplacer("\n/", "\n"+zeroWidthSpace+"/", "\r", "␍")
	rearm  = strings.NewReplacer("\n"+zeroWidthSpace+"/", "\n/", "␍", "\r")
)

// encodeNote starts from a line break so that the first line is like the others.
func encodeNote(body string) *string {
	return new(disarm.Replace("\n" + strings.TrimLeft(body, " \t\n"))[1:] + noteEnd)
}

func decodeNote(note *api.Note) forge.Comment {
	return forge.Comment{ID: note.ID, Body: rearm.Replace("\n" + strings.TrimSuffix(note.Body, noteEnd))[1:]}
}

// discussions lists those that we began, or else those that others did, oldest first. Each has a note.
func (p *project) discussions(ctx context.Context, pull int, ours bool) ([]*api.Discussion, error) {
	bot, err := p.bot(ctx)
	if err != nil {
		return nil, err
	}
	found, err := all(ctx, func(page ...api.RequestOptionFunc) ([]*api.Discussion, *api.Response, error) {
		return p.api.Discussions.ListMergeRequestDiscussions(p.id, int64(pull), &api.ListMergeRequestDiscussionsOptions{ListOptions: fullPage}, page...)
	})
	found = slices.DeleteFunc(found, func(d *api.Discussion) bool { return len(d.Notes) == 0 || (d.Notes[0].Author.ID == bot) != ours })
	slices.SortFunc(found, func(a, b *api.Discussion) int { return cmp.Compare(a.Notes[0].ID, b.Notes[0].ID) })
	return found, err
}

func (p *project) Comments(ctx context.Context, pull int) (comments []forge.Comment, err error) {
	discussions, err := p.discussions(ctx, pull, true)
	for _, d := range discussions {
		if note := d.Notes[0]; note.Position == nil && !note.System {
			comments = append(comments, decodeNote(note))
		}
	}
	return comments, err
}

func (p *project) PutComment(ctx context.Context, pull int, c forge.Comment) (int64, error) {
	var note *api.Note
	var err error
	if c.ID == 0 {
		note, err = result(p.api.Notes.CreateMergeRequestNote(p.id, int64(pull), &api.CreateMergeRequestNoteOptions{Body: encodeNote(c.Body)}, api.WithContext(ctx)))
	} else {
		note, err = result(p.api.Notes.UpdateMergeRequestNote(p.id, int64(pull), c.ID, &api.UpdateMergeRequestNoteOptions{Body: encodeNote(c.Body)}, api.WithContext(ctx)))
	}
	if err != nil {
		return 0, err
	}
	return note.ID, nil
}

// errNotPrepared passes within seconds of a merge request's creation, and no event says when.
var errNotPrepared = errors.New("GitLab has not prepared the merge request's diff yet")

func (p *project) Diffs(ctx context.Context, pull int, paths []string) (diffs []forge.FileDiff, err error) {
	if _, err := p.diffRefs(ctx, pull); err != nil {
		return nil, err
	}
	wanted := map[string]bool{}
	for _, path := range paths {
		wanted[path] = true
	}
	for diff, err := range each(ctx, func(page ...api.RequestOptionFunc) ([]*api.MergeRequestDiff, *api.Response, error) {
		return p.api.MergeRequests.ListMergeRequestDiffs(p.id, int64(pull), &api.ListMergeRequestDiffsOptions{ListOptions: fullPage}, page...)
	}) {
		if err != nil {
			return nil, err
		}
		if wanted[diff.NewPath] {
			diffs = append(diffs, forge.FileDiff{Path: diff.NewPath, OldPath: diff.OldPath, Hunks: diff.Diff})
		}
		if len(diffs) == len(wanted) {
			break
		}
	}
	return diffs, nil
}

// diffRefs are the commits of a merge request's latest version.
func (p *project) diffRefs(ctx context.Context, pull int) (api.MergeRequestDiffRefs, error) {
	mr, err := p.mergeRequest(ctx, pull)
	if err != nil {
		return api.MergeRequestDiffRefs{}, err
	}
	if mr.DiffRefs.HeadSha != mr.SHA {
		return api.MergeRequestDiffRefs{}, errNotPrepared
	}
	return mr.DiffRefs, nil
}

func (p *project) Threads(ctx context.Context, pull int) (threads []forge.Thread, err error) {
	discussions, err := p.discussions(ctx, pull, true)
	for _, d := range discussions {
		if note := d.Notes[0]; note.Position != nil {
			threads = append(threads, forge.Thread{Comment: decodeNote(note), Key: d.ID, Resolved: note.Resolved})
		}
	}
	return threads, err
}

// AddThreads has no use for a heading, since each thread is a request of its own.
func (p *project) AddThreads(ctx context.Context, pull int, head, _ string, threads []forge.NewThread) (begun []forge.NewThread, err error) {
	refs, err := p.diffRefs(ctx, pull)
	if err != nil || refs.HeadSha != head {
		return nil, err
	}
	for _, thread := range threads {
		request := &api.CreateMergeRequestDiscussionOptions{Body: encodeNote(thread.Body), Position: position(refs, thread)}
		_, err := result(p.api.Discussions.CreateMergeRequestDiscussion(p.id, int64(pull), request, api.WithContext(ctx)))
		switch {
		case err == nil:
			begun = append(begun, thread)
		case !errors.Is(err, forge.ErrUnavailable):
			return begun, fmt.Errorf("begin a thread: %w", err)
		}
	}
	return begun, nil
}

// position names an added line by its new number alone, and an unchanged one by both.
func position(refs api.MergeRequestDiffRefs, thread forge.NewThread) *api.PositionOptions {
	at := &api.PositionOptions{
		PositionType: new("text"), BaseSHA: &refs.BaseSha, StartSHA: &refs.StartSha, HeadSHA: &refs.HeadSha,
		NewPath: &thread.Path, OldPath: new(cmp.Or(thread.OldPath, thread.Path)), NewLine: new(int64(thread.Line)),
	}
	if thread.OldLine != 0 {
		at.OldLine = new(int64(thread.OldLine))
	}
	return at
}

// EditThread resolves first. Callers go by the text, so they repeat an edit that was cut short.
func (p *project) EditThread(ctx context.Context, pull int, t forge.Thread) error {
	resolve := &api.ResolveMergeRequestDiscussionOptions{Resolved: &t.Resolved}
	if _, err := result(p.api.Discussions.ResolveMergeRequestDiscussion(p.id, int64(pull), t.Key, resolve, api.WithContext(ctx))); optional(err) != nil {
		return fmt.Errorf("resolve a thread: %w", err)
	}
	edit := &api.UpdateMergeRequestDiscussionNoteOptions{Body: encodeNote(t.Body)}
	_, err := result(p.api.Discussions.UpdateMergeRequestDiscussionNote(p.id, int64(pull), t.Key, t.ID, edit, api.WithContext(ctx)))
	return err
}

func (p *project) DeleteComment(ctx context.Context, pull int, id int64) error {
	_, err := p.api.Notes.DeleteMergeRequestNote(p.id, int64(pull), id, api.WithContext(ctx))
	return translate(err)
}

func (p *project) DeleteThread(ctx context.Context, pull int, t forge.Thread) error {
	return p.DeleteComment(ctx, pull, t.ID)
}
