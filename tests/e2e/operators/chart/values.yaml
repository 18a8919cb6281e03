image: ""
word: default
