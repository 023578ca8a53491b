package shop

import "fmt"

type Till struct{ coins []int }

func (t *Till) Show() { for _, c := range t.coins { fmt.Println(c) } }
