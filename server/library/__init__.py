"""Bringing music and tables into a campaign, and making its clips playable.

Every import reads and checks all of its input before it writes, so bad input changes nothing. It then writes in short
transactions and skips what is already there, so an import that was killed is finished by running it again.
"""
