from earmark.game.commands import Answer, Guess, Offer, Say
from earmark.game.deal import Question
from support.seats import DIFFERENT, SAME, Seats, verification


def test_before_the_reveal_a_seat_sees_the_same_whatever_the_deal_and_the_partners_guess():
    views = []
    for deal, guess in ((SAME, "same"), (DIFFERENT, "different")):
        seats = Seats().deal(deal)
        seats.apply(Offer(deal))
        seats.move(0, Say, "piano")
        seats.move(0, Guess, guess)
        views.append(seats.view(1))
    assert views[0] == views[1]
    assert views[0]["round"]["partner"]["tags"] == ["piano"]


def test_a_question_shows_neither_the_partners_answer_nor_what_the_machine_knows():
    views = []
    for question, answer in (
        (Question("piano", "known", known=True), "yes"),
        (Question("piano", "audit", "svm", 0.1), "no"),
    ):
        seats = Seats().deal(verification(question))
        seats.move(0, Answer, 0, answer)
        views.append(seats.view(1))
    assert views[0] == views[1]
    assert views[0]["round"]["questions"] == ["piano"]


def test_the_reveal_credits_both_tracks():
    seats = Seats().deal(DIFFERENT)
    seats.guess("different", "same")
    reveal = seats.view(1)["round"]["reveal"]
    assert (reveal["same"], reveal["guess"], reveal["outcome"]) == (False, "different", "lost")
    assert reveal["mine"] == [{"title": "Title 7002", "artist": "Artist 7002", "licence": "CC0"}]
    assert reveal["theirs"][0]["artist"] == "Artist 7001"
