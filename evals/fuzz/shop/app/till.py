class Box:
    def total(self): ...


class Till(Box):
    def total(self):
        return super().total()
