package sql

import (
	"iter"
	"slices"

	"github.com/plumbgate/plumbgate/engine/spell"
)

// A cursor moves over the tokens of one level of parentheses.
type cursor struct {
	tokens []token
	at     int
}

func (c *cursor) done() bool { return c.at >= len(c.tokens) }

// peek returns the token at a distance from the next one, or the zero token.
func (c *cursor) peek(distance int) token {
	if i := c.at + distance; 0 <= i && i < len(c.tokens) {
		return c.tokens[i]
	}
	return token{}
}

func (c *cursor) next() token {
	c.at++
	return c.peek(-1)
}

// accept moves past the next token if it is one of some words.
func (c *cursor) accept(words ...string) bool {
	found := slices.Contains(words, c.peek(0).word)
	if found {
		c.at++
	}
	return found
}

// skip moves past any run of some words.
func (c *cursor) skip(words ...string) {
	for !c.done() && slices.Contains(words, c.peek(0).word) {
		c.at++
	}
}

// reserved are the words that can stand where a name or an alias might, and are neither.
const reserved = " AS CROSS DEFAULT DELETE ELSE END EXCEPT FETCH FOR FORCE FROM FULL GO GROUP HAVING IGNORE INNER INSERT INTERSECT INTO " +
	"JOIN LEFT LIMIT MINUS NATURAL NULL OFFSET ON ORDER OUTER OUTPUT PARTITION QUALIFY RETURNING RIGHT SELECT SET STRAIGHT_JOIN " +
	"TABLE TABLESAMPLE THEN TO UNION UPDATE USE USING VALUES WHEN WHERE WINDOW WITH "

// name moves past the next token if it is an identifier.
func (c *cursor) name() (token, bool) {
	t := c.peek(0)
	// JPQL has entities named Order and Group.
	isEntity := (t.word == "ORDER" || t.word == "GROUP") && c.peek(1).word != "BY"
	if t.name == "" || spell.Among(reserved, t.word) && !isEntity {
		return token{}, false
	}
	return c.next(), true
}

// items yields the parts of a list between its commas.
func items(tokens []token) iter.Seq[*cursor] {
	return func(yield func(*cursor) bool) {
		start := 0
		for i := range len(tokens) + 1 {
			if i < len(tokens) && tokens[i].word != "," {
				continue
			}
			if i > start && !yield(&cursor{tokens: tokens[start:i]}) {
				return
			}
			start = i + 1
		}
	}
}

// until moves to the next of some words, which have a space around each, and
// returns the tokens that it passed.
func (c *cursor) until(words string) []token {
	start := min(c.at, len(c.tokens))
	for !c.done() && !spell.Among(words, c.peek(0).word) {
		c.at++
	}
	return c.tokens[start:min(c.at, len(c.tokens))]
}
