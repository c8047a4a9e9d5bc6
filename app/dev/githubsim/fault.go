package githubsim

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"

	"github.com/plumbgate/plumbgate/app/dev/mishap"
)

// A Fault makes chosen requests fail or wait.
type Fault = mishap.Fault

// Chaos holds the chance of each random mishap.
type Chaos = mishap.Chaos

// A Call is one request to the API or to git.
type Call struct {
	Method, Path string
	// Route is the path's template in GitHub's OpenAPI description, or "git".
	Route  string
	Status int
	// Installation is the id of the installation whose token was used, or zero.
	Installation int64
}

// Calls returns the requests answered so far, oldest first.
func (s *Sim) Calls() []Call {
	defer s.look()()
	return slices.Clone(s.calls)
}

// ResetCalls forgets the requests answered so far.
func (s *Sim) ResetCalls() {
	defer s.act()()
	s.calls = nil
}

func faultReply(f Fault, header http.Header) reply {
	if f.RetryAfter == 0 {
		return refusal(f.Status, cmp.Or(f.Message, http.StatusText(f.Status)))
	}
	header.Set("Retry-After", strconv.Itoa(int(f.RetryAfter.Seconds())))
	return secondaryLimit(f.Status)
}
