package protocol

import (
	"encoding/json"
	"fmt"
	"reflect"
)

// Outcome is what a ruling found. Each one is declared beside the rule that gives it.
type Outcome interface{ apply(*Task, Entry) }

// Entry is one line of the journal: an outcome, with the act that led to it.
// By is the zero Actor where time or another task is the cause.
type Entry struct {
	Source  Source
	By      Actor
	Outcome Outcome
}

// outcomes names each outcome in stored journals. A name, once stored, never changes.
var outcomes = map[string]Outcome{
	"acked":              Acked{},
	"ack_reminded":       AckReminded{},
	"completion_changed": CompletionChanged{},
	"dispatched":         Dispatched{},
	"generation_stopped": GenerationStopped{},
	"kept_stale":         KeptStale{},
	"stale_adopted":      StaleAdopted{},
	"adopted":            Adopted{},
	"answered":           Answered{},
	"aside":              AsideMade{},
	"assigned":           Assigned{},
	"audited":            Audited{},
	"backed_off":         BackedOff{},
	"cleared":            Cleared{},
	"clock_started":      ClockStarted{},
	"closed":             Closed{},
	"completed":          Completed{},
	"deleted":            Deleted{},
	"edited":             Edited{},
	"escalated":          Escalated{},
	"goal_changed":       GoalChanged{},
	"handed_off":         HandedOff{},
	"incomplete":         Incomplete{},
	"judged":             Judged{},
	"label_undone":       LabelUndone{},
	"moved":              Moved{},
	"pushed":             Pushed{},
	"raised":             Raised{},
	"recorded":           Recorded{},
	"refused":            Refused{},
	"related":            Related{},
	"relayed":            Relayed{},
	"released":           Released{},
	"reported":           Reported{},
	"revised":            Revised{},
	"secret_pasted":      SecretPasted{},
	"settled":            Settled{},
	"snoozed":            Snoozed{},
	"switched":           Switched{},
	"waiting_changed":    WaitingChanged{},
	"close_overturned":   CloseOverturned{},
}

// Name is the outcome's name in the journal.
func (e Entry) Name() string {
	for name, outcome := range outcomes {
		if reflect.TypeOf(outcome) == reflect.TypeOf(e.Outcome) {
			return name
		}
	}
	panic(fmt.Sprintf("protocol: %T is missing from the table of outcomes", e.Outcome))
}

type storedEntry[T any] struct {
	Name    string `json:"name"`
	Source  Source `json:"source"`
	By      Actor  `json:"by,omitzero"`
	Outcome T      `json:"outcome"`
}

// MarshalJSON writes the entry with its outcome's name.
func (e Entry) MarshalJSON() ([]byte, error) {
	return json.Marshal(storedEntry[Outcome]{e.Name(), e.Source, e.By, e.Outcome})
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (e *Entry) UnmarshalJSON(data []byte) error {
	var stored storedEntry[json.RawMessage]
	if err := json.Unmarshal(data, &stored); err != nil {
		return err
	}
	prototype, known := outcomes[stored.Name]
	if !known {
		return fmt.Errorf("journal entry %q is from a newer version of Heed", stored.Name)
	}
	outcome := reflect.New(reflect.TypeOf(prototype))
	if err := json.Unmarshal(stored.Outcome, outcome.Interface()); err != nil {
		return err
	}
	*e = Entry{stored.Source, stored.By, outcome.Elem().Interface().(Outcome)}
	return nil
}
