package main

import (
	"math"
	"sort"

	"github.com/anishathalye/porcupine"
)

const (
	anyValue = -1
	never    = math.MaxInt32
)

// An operation finds From in the register and leaves To. Values are numbered, and a register begins with 0.
// A write finds anyValue, and a read leaves what it found. Call and End are places in the history; the End of an
// operation whose outcome is unknown is never.
type operation struct {
	From, To, Call, End int
}

// guilty finds the operation whose end first makes the history not linearizable. The history is in order of Call.
func guilty(history []operation) int {
	if linearizable(history, never-2) {
		return -1
	}
	var byEnd []int
	for place, one := range history {
		if one.End != never {
			byEnd = append(byEnd, place)
		}
	}
	sort.Slice(byEnd, func(a, b int) bool { return history[byEnd[a]].End < history[byEnd[b]].End })
	return byEnd[sort.Search(len(byEnd)-1, func(n int) bool { return !linearizable(history, history[byEnd[n]].End) })]
}

type change struct{ from, to int }

// What the model is given.
type (
	certain change
	// Its outcome is unknown. It is the turn-th such operation that makes this change, and kind numbers the change.
	optional struct {
		change
		kind, turn int
	}
	// It follows every certain operation. An optional one that comes later still has had no effect.
	end struct{}
)

// linearizable judges the history as it stood at the place now, when the outcome of what was under way was unknown.
func linearizable(history []operation, now int) bool {
	lastSought := map[int]int{}
	for _, one := range history {
		if one.Call <= now && one.End > lastSought[one.From] {
			lastSought[one.From] = one.End
		}
	}
	calls := []porcupine.Operation{{Input: end{}, Call: never - 1, Return: never - 1}}
	latest := map[change]optional{}
	for _, one := range history {
		made := change{one.From, one.To}
		if one.End <= now {
			calls = append(calls, porcupine.Operation{Input: certain(made), Call: int64(one.Call), Return: int64(one.End)})
		} else if one.Call <= now && one.From != one.To && lastSought[one.To] > one.Call {
			// Only an optional operation whose value something may have found can matter.
			next, known := latest[made]
			if known {
				next.turn++
			} else {
				next = optional{made, len(latest), 0}
			}
			latest[made] = next
			calls = append(calls, porcupine.Operation{Input: next, Call: int64(one.Call), Return: never})
		}
	}
	return porcupine.CheckOperations(porcupine.Model{
		Init:  func() any { return state{turns: make([]int32, len(latest))} },
		Step:  func(before, input, _ any) (bool, any) { return before.(state).step(input) },
		Equal: func(a, b any) bool { return a.(state).register == b.(state).register },
	}, calls)
}

type register struct {
	value int
	// An optional operation left the value, and nothing has found it yet.
	unseen bool
	ended  bool
}

type state struct {
	register
	// How many optional operations of each kind took effect. Equal leaves it out, since it follows from the set of
	// linearized operations, which Porcupine compares itself.
	turns []int32
}

// Each optional operation would double the search. So they take effect only if the next operation finds their value,
// and those of one kind only in turn. Any linearization can be rearranged into one that keeps both rules.
func (s state) step(input any) (bool, state) {
	switch one := input.(type) {
	case certain:
		return s.allows(change(one)), state{register{value: one.to}, s.turns}
	case optional:
		if s.ended {
			return true, s
		}
		if !s.allows(one.change) || one.to == s.value || int(s.turns[one.kind]) != one.turn {
			return false, s
		}
		turns := append([]int32(nil), s.turns...)
		turns[one.kind]++
		return true, state{register{value: one.to, unseen: true}, turns}
	default:
		return true, state{register{ended: true}, s.turns}
	}
}

func (r register) allows(one change) bool {
	return one.from == r.value || (one.from == anyValue && !r.unseen)
}
