package forge

import (
	"context"
	"time"
)

// A Reader reads a repository as it is now. Commits are given by their full ids.
// File contents are never read here, but with git, from [Reader.Remote].
type Reader interface {
	// Repository reads the repository's present name and settings.
	Repository(ctx context.Context) (Repository, error)
	// Remote is the address that git fetches from.
	Remote() string
	// GitToken is the password for Remote, under any user name. It is empty if
	// that address is not on this forge.
	GitToken(ctx context.Context) (string, error)

	// Branch returns [ErrNotFound] for one that does not exist.
	Branch(ctx context.Context, name string) (Branch, error)
	// Enforcement says how far a failing check of that name stops a merge into a branch.
	Enforcement(ctx context.Context, branch, check string) (Enforcement, error)
	// MergeBase finds where two histories part. It is empty, or the error is
	// [ErrUnavailable], if the forge cannot tell; git then can.
	MergeBase(ctx context.Context, base, head string) (string, error)
	// Between lists the commits that head has and base lacks, oldest first. It
	// may stop once it has limit of them.
	Between(ctx context.Context, base, head string, limit int) ([]Commit, error)
	// Moves lists the forge's own log of a branch, newest first, up to the first move that is known.
	Moves(ctx context.Context, branch string, known func(Move) bool) ([]Move, error)

	// Pull returns [ErrNotFound] for one that was deleted.
	Pull(ctx context.Context, number int) (Pull, error)
	// OpenPulls lists all that are open.
	OpenPulls(ctx context.Context) ([]Pull, error)
	// RecentPulls lists the n that were updated last, open or not.
	RecentPulls(ctx context.Context, n int) ([]Pull, error)
	// MergeGroups lists all that are in a queue, given the tip of every branch by name.
	MergeGroups(ctx context.Context, branches map[string]string) ([]MergeGroup, error)
	// MergedPulls lists the latest merges into a branch, up to about a hundred.
	MergedPulls(ctx context.Context, branch string) ([]Pull, error)
	// PullsWith lists those into this repository that contain a commit, or whose
	// merge made it. It may lag a merge, and may leave out those from forks.
	PullsWith(ctx context.Context, commit string) ([]Pull, error)
	// Commits lists a pull request's commits. The forge may stop short of [Pull.Commits].
	Commits(ctx context.Context, pull int) ([]Commit, error)
	// Reviews lists a pull request's submitted reviews, oldest first.
	Reviews(ctx context.Context, pull int) ([]Review, error)
	// ReviewComments lists the comments of those reviews on the diff, without replies.
	ReviewComments(ctx context.Context, pull int) ([]ReviewComment, error)

	// Missed returns completed events for what has happened since a time and shows
	// in no listing above: pipelines and acceptances. It may include
	// some that were delivered.
	Missed(ctx context.Context, since time.Time) ([]Event, error)
}

// A Branch is a branch as it is now.
type Branch struct {
	Tip string
	// Guarded marks the default branch, and any other that the repository's
	// administrators have put behind the check. Only there is its name earned.
	Guarded bool
}

// Enforcement is how far a check stands in the way of a merge.
type Enforcement struct {
	// Required is true if a failing check blocks a merge.
	Required bool
	// Pinned is true if nobody else can post the check in our place.
	Pinned bool
	// Gaps are the settings that let a change round the check, each as a sentence
	// that tells an administrator what to alter.
	Gaps []string
}

// A Move is one change of a branch's tip.
type Move struct {
	BranchMoved
	Time time.Time
	// By has no login if that account is gone.
	By Account
	// ByMerge is true if the forge says that it made the move itself, to merge a pull request.
	ByMerge bool
	// MayBeMerge is true if the forge logs its own merges just as it does pushes.
	MayBeMerge bool
}

// A Pull is a pull request or a merge request.
type Pull struct {
	Number    int
	Title     string
	Author    Account
	CreatedAt time.Time
	Assignees []Account
	// Reviewers have been asked for a review.
	Reviewers []Account
	// Draft marks one that its author does not want reviewed yet.
	Draft bool

	// Repository is the target's, where the reply describes it. Its ID is zero otherwise.
	Repository Repository
	Head       string
	// HeadRef is the branch that is proposed. It is empty if that is in a fork.
	HeadRef string
	// BaseRef is the branch whose checks it is held to: for a native stack, the final target.
	BaseRef string
	// Commits is how many it has, where [Reader.Commits] may list fewer. Otherwise it is zero.
	Commits int
	// Uncommented is true if the reply says that it has no comment or thread, ours or any other.
	Uncommented bool

	// Closed is true once it is merged or abandoned.
	Closed   bool
	Merged   bool
	MergedAt time.Time
	// MergeCommit is the tip that its merge gave the base branch.
	MergeCommit string
	// MergedBy may be empty in a listing.
	MergedBy Account
}

// Ref is the pull request as an event would name it.
func (p Pull) Ref() PullRef { return PullRef{Number: p.Number, Head: p.Head, BaseRef: p.BaseRef} }

// A Commit names whom it likes, so its people are claims and no proof.
type Commit struct {
	ID                string
	Parents           []string
	Message           string
	Author, Committer Signature
}

// A Signature is a commit's author or committer.
type Signature struct {
	Identity
	// Account is empty if the forge matched the address to none.
	Account Account
}

// A Review is one person's or bot's word on one commit of a pull request.
type Review struct {
	ID     int64
	By     Account
	State  ReviewState
	Body   string
	Commit string
	At     time.Time
}

// A ReviewState is what a review concluded.
type ReviewState string

// Dismissed is a review that was withdrawn, by its author or by anyone else.
const (
	Approved         ReviewState = "approved"
	ChangesRequested ReviewState = "changes_requested"
	Commented        ReviewState = "commented"
	Dismissed        ReviewState = "dismissed"
)

// A ReviewComment is the place in the diff that a review remarked on.
type ReviewComment struct {
	Review int64
	Path   string
	// Line is in the reviewed commit or, with OnBase, in its merge base. It is zero for a whole file.
	Line   int
	OnBase bool
}
