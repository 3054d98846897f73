"""Trades from other programs: MetaTrader, live or in reports, cTrader, TradeMemory and tables."""
